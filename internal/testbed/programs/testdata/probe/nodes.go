//go:build linux

package main

import (
	cryptorand "crypto/rand"
	"errors"
	"io"
	mathbits "math/bits"
	"math/rand/v2"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The programs that faults are tried on. They run only in the simulator.

var _ = add(map[string]func(){
	"idle": idle, "flipped": flipped, "save": save, "save-mapped": saveMapped, "append": appendTwice, "tick": tick, "term": terminate,
	"talk": talk, "ping": ping, "neighbours": neighbours, "escape": escape, "origin": showOrigin,
})

func syncFolder() { check(open(".", os.O_RDONLY).Sync()) }

// isFirstStart logs what a later start finds.
func isFirstStart() bool {
	if os.Remove("fresh") != nil {
		see("finds")(listing())
		return false
	}
	syncFolder()
	return true
}

// save replaces the file state with all due care. Then n1 tells n2.
func save() {
	l := must(net.Listen("tcp", ":80"))
	if isFirstStart() {
		settle()
		f := create("draft")
		must(f.WriteString("new"))
		check(f.Sync())
		logf("drafted")
		check(os.Rename("draft", "state"))
		syncFolder()
		if hostName() == "n1" {
			check(say(must(net.Dial("tcp", "n2:80")), "saved"))
		}
	}
	for {
		c := must(l.Accept())
		check(c.SetDeadline(time.Now().Add(time.Second)))
		heard, _ := io.ReadAll(c)
		see("hears")(heard)
	}
}

func saveMapped() {
	if isFirstStart() {
		m := must(unix.Mmap(fd(open("state", os.O_RDWR)), 0, 3, readWrite, unix.MAP_SHARED))
		copy(m, "new")
		check(os.Rename("state", "moved"))
		check(unix.Msync(m, unix.MS_SYNC))
		awaitTerm()
		copy(m, "end")
		return
	}
	idle()
}

// appendTwice adds a page to each of two files at one second, and at three.
func appendTwice() {
	mkdir("wal")
	for _, name := range []string{"wal/log", "db"} {
		f := create(name)
		go func() {
			for range 2 {
				time.Sleep(time.Second)
				began := time.Now()
				see(name)(errorOf(f.Write(pattern(page))), f.Sync(), time.Since(began).Round(100*time.Millisecond))
				time.Sleep(time.Second)
			}
		}()
	}
	idle()
}

func flipped() {
	for _, name := range []string{"wal/log", "db"} {
		bits := 0
		for _, b := range must(os.ReadFile(name)) {
			bits += mathbits.OnesCount8(b ^ 'x')
		}
		see(name)(bits)
	}
	idle()
}

// tick logs the monotonic clock and the date, each second.
func tick() {
	began := time.Now()
	for {
		time.Sleep(time.Second)
		logf("%v %s", time.Since(began).Round(100*time.Millisecond), time.Now().Round(100*time.Millisecond).Format("2006 04:05.0"))
	}
}

func awaitTerm() {
	terms := make(chan os.Signal, 1)
	signal.Notify(terms, syscall.SIGTERM)
	see("gets")(<-terms)
}

func terminate() {
	if isFirstStart() {
		put("unsynced", "kept")
	}
	switch os.Args[2] {
	case "handled":
		awaitTerm()
		settle()
		put("farewell", "bye")
		return
	case "ignored":
		signal.Ignore(syscall.SIGTERM)
	}
	idle()
}

// talk has n1 write to n2 without end, and log how that ends. The argument says whether n2 reads.
func talk() {
	if hostName() == "n2" {
		c := must(must(net.Listen("tcp", ":80")).Accept())
		if os.Args[2] == "reads" {
			see("reading ends")(errorOf(io.Copy(io.Discard, c)))
		}
		idle()
	}
	settle()
	c, err := net.Dial("tcp", "n2:80")
	for err == nil {
		time.Sleep(100 * time.Millisecond)
		_, err = c.Write(make([]byte, 200_000))
	}
	see("writing ends")(err)
	idle()
}

// ping has n1 send n2 a datagram each second, and log the answer.
func ping() {
	if hostName() == "n2" {
		server := must(net.ListenPacket("udp", ":7"))
		for {
			_, from, err := server.ReadFrom(make([]byte, 1))
			check(err)
			must(server.WriteTo([]byte("pong"), from))
		}
	}
	c := must(net.Dial("udp", "n2:7"))
	for range time.Tick(time.Second) {
		check(c.SetDeadline(time.Now().Add(time.Second / 2)))
		must(c.Write([]byte("ping")))
		see("answer")(errorOf(readSome(c, 4)))
	}
}

func neighbours() {
	see("name")(hostName(), must(os.Getwd()), os.TempDir())
	see("addresses")(net.InterfaceAddrs())
	see("n2")(net.LookupHost("n2"))
	see("back")(net.LookupAddr("10.0.0.2"))
	_, err := net.LookupHost("n9")
	var missing *net.DNSError
	see("n9 is not found")(errors.As(err, &missing) && missing.IsNotFound)
	see("the address of another")(errorOf(net.Listen("tcp", "n2:80")))
}

// escape tries to reach a real folder and a real listener, which the test has made and names.
func escape() {
	folder, address := os.Args[2], os.Args[3]
	check(os.Symlink(folder, "link"))
	for _, way := range []string{folder, "../../.." + folder, "link"} {
		put("mine", "x")
		see("files")(errorOf(os.ReadFile(way+"/real")), os.WriteFile(way+"/real", nil, 0o644), os.WriteFile(way+"/new", nil, 0o644),
			os.Rename("mine", way+"/real"), os.Link(way+"/real", "hard"), os.Chmod(way+"/real", 0), os.Remove(way+"/real"))
	}
	see("dial")(errorOf(net.Dial("tcp", address)))
}

// origin is what the initialisers saw. Only that program looks, so that the others can share their templates.
var origin = func() []any {
	if os.Args[1] != "origin" {
		return nil
	}
	return []any{rand.Uint64(), cryptorand.Text(), time.Now().UnixNano()}
}()

func showOrigin() {
	fromKernel := make([]byte, 8)
	must(unix.Getrandom(fromKernel, 0))
	logf("%s %x", describe(append(origin, rand.Uint64(), cryptorand.Text())), fromKernel)
	idle()
}
