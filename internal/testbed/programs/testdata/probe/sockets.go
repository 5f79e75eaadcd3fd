//go:build linux

package main

import (
	"context"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var _ = add(map[string]func(){
	"listen": listening, "deadlines": deadlines, "closing": closing, "full-buffer": fullBuffer, "megabytes": megabytes,
	"udp": datagrams, "unix": unixSockets, "interfaces": interfaces,
})

const anyPort = "127.0.0.1:0"

func listen() *net.TCPListener { return must(net.Listen("tcp", anyPort)).(*net.TCPListener) }

func dial(l net.Listener) net.Conn { return must(net.Dial(l.Addr().Network(), l.Addr().String())) }

func pair() (a, b *net.TCPConn) {
	l := listen()
	defer l.Close()
	return dial(l).(*net.TCPConn), must(l.AcceptTCP())
}

func say(w io.Writer, text string) error {
	defer settle()
	return errorOf(io.WriteString(w, text))
}

func hangUp(c io.Closer) {
	check(c.Close())
	settle()
}

func soon() time.Time { return time.Now().Add(20 * time.Millisecond) }

func listening() {
	l := listen()
	address := l.Addr().String()
	see("in use")(errorOf(net.Listen("tcp", address)))
	early := dial(l)
	see("before it is accepted")(say(early, "early"))
	accepted := must(l.Accept())
	see("accepted")(must(io.ReadAll(io.LimitReader(accepted, 5))), accepted.RemoteAddr().String() == early.LocalAddr().String(),
		accepted.LocalAddr().String() == address, early.RemoteAddr().String() == address)
	waiting := dial(l)
	hangUp(l)
	see("never accepted")(readSome(waiting, 1))
	see("what was accepted lives on")(say(accepted, "x"), must(readSome(early, 1)))
	l = must(net.Listen("tcp", address)).(*net.TCPListener)
	see("closed under Accept")(blocks(func() error { return errorOf(l.Accept()) }, func() { check(l.Close()) }))

	deaf := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	check(unix.Bind(deaf, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound := must(unix.Getsockname(deaf)).(*unix.SockaddrInet4)
	see("refused")(errorOf(net.DialTCP("tcp", nil, &net.TCPAddr{IP: bound.Addr[:], Port: bound.Port})))
	_, _, err := unix.Accept(deaf)
	see("not connected")(err, unix.Bind(deaf, bound), errorOf(unix.Read(deaf, make([]byte, 1))), errorOf(unix.Getpeername(deaf)),
		unix.Shutdown(deaf, unix.SHUT_WR))
	blocking := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	see("blocking calls")(unix.Listen(deaf, 1), unix.Connect(blocking, bound), unix.Connect(blocking, bound))

	sharing := net.ListenConfig{Control: func(_, _ string, c syscall.RawConn) error {
		return c.Control(func(fd uintptr) { check(unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)) })
	}}
	address = must(sharing.Listen(context.Background(), "tcp", anyPort)).Addr().String()
	see("a shared port")(errorOf(sharing.Listen(context.Background(), "tcp", address)), errorOf(net.Listen("tcp", address)))

	l = listen()
	inherited := must(net.FileListener(must(l.File())))
	check(l.Close())
	see("through a file")(say(dial(inherited), "x"), must(readSome(must(inherited.Accept()), 1)))
}

func deadlines() {
	l := listen()
	check(l.SetDeadline(soon()))
	see("accept")(errorOf(l.Accept()))
	a, b := pair()
	deadline := soon()
	check(a.SetReadDeadline(deadline))
	see("read")(errorOf(readSome(a, 1)), !time.Now().Before(deadline))
	see("it holds though data has come")(say(b, "x"), errorOf(readSome(a, 1)), say(a, "writes go on"))
	check(a.SetReadDeadline(time.Time{}))
	see("lifted")(readSome(a, 1))
	read := func() error { return errorOf(readSome(a, 1)) }
	see("set under a reader")(blocks(read, func() { check(a.SetDeadline(time.Unix(1, 0))) }))
	see("write")(say(a, "x"))
	check(a.SetDeadline(time.Now().Add(time.Hour)))
	see("brought forward")(blocks(read, func() { check(a.SetDeadline(soon())) }))
	check(a.SetDeadline(time.Now().Add(time.Hour)))
	see("closed under a reader")(blocks(read, func() { check(a.Close()) }))
	see("options")(b.SetNoDelay(false), b.SetKeepAlivePeriod(time.Second), b.SetReadBuffer(1<<16), b.SetWriteBuffer(1<<16))
}

func closing() {
	a, b := pair()
	see("half-close")(say(a, "question"), a.CloseWrite(), must(io.ReadAll(b)), say(a, "more"))
	see("the other half")(say(b, "answer"), b.Close(), must(io.ReadAll(a)))

	a, b = pair()
	check(say(a, "unread"))
	hangUp(b)
	see("closed with data unread")(errorOf(readSome(a, 1)), errorOf(readSome(a, 1)), say(a, "x"))

	a, b = pair()
	check(say(a, "unread"))
	check(say(b, "z"))
	hangUp(b)
	see("a writer hears of it")(say(a, "x"), say(a, "x"))
	see("what came before")(readSome(a, 1))
	see("and then")(errorOf(readSome(a, 1)), a.CloseWrite())

	a, b = pair()
	hangUp(b)
	see("writes after the peer's close")(say(a, "x"), say(a, "x"), say(a, "x"), errorOf(readSome(a, 1)))

	a, b = pair()
	check(b.SetLinger(0))
	hangUp(b)
	see("no lingering")(errorOf(readSome(a, 1)), say(a, "x"))

	a, b = pair()
	see("lingering")(b.SetLinger(1), say(b, "last"), b.Close(), must(io.ReadAll(a)))

	a, b = pair()
	see("no more reading")(a.CloseRead(), errorOf(readSome(a, 1)), say(a, "x"), must(readSome(b, 1)))
}

func fullBuffer() {
	a, b := pair()
	data := pattern(12 << 20)
	check(a.SetWriteBuffer(1 << 18))
	check(b.SetReadBuffer(1 << 18))
	check(a.SetWriteDeadline(time.Now().Add(500 * time.Millisecond)))
	n, err := a.Write(data)
	see("it stops")(n > 0, n < len(data), err)
	check(a.SetWriteDeadline(time.Time{}))
	see("and goes on")(blocks(func() error { return errorOf(a.Write(data[n:])) }, func() {
		see("all of it")(io.ReadAll(io.LimitReader(b, int64(len(data)))))
	}))
	waited, err := blocks(func() error { return errorOf(a.Write(data)) }, func() { check(b.Close()) })
	see("until the peer closes")(waited, err != nil)
}

// megabytes sends a file and some buffers through an echo, both ways at once.
func megabytes() {
	a, b := pair()
	filled("f", 3<<20)
	go func() {
		must(io.Copy(b, b))
		check(b.Close())
	}()
	go func() {
		must(io.Copy(a, open("f", os.O_RDONLY)))
		must(new(net.Buffers(slices.Collect(slices.Chunk(pattern(2<<20), 70_001)))).WriteTo(a))
		check(a.CloseWrite())
	}()
	see("echoed")(io.ReadAll(a))
}

func datagrams() {
	listen := func() *net.UDPConn { return must(net.ListenPacket("udp", anyPort)).(*net.UDPConn) }
	dial := func(to net.Conn) net.Conn { return must(net.Dial("udp", to.LocalAddr().String())) }
	server, stranger := listen(), listen()
	client := dial(server)
	see("in use")(errorOf(net.ListenPacket("udp", server.LocalAddr().String())))
	see("sent")(say(client, "one"), say(client, ""), say(client, "truncated"), say(client, "flagged"))
	buffer := make([]byte, 4)
	for range 4 {
		n, _, flags, from, err := server.ReadMsgUDP(buffer, nil)
		see("received")(buffer[:n], flags&unix.MSG_TRUNC != 0, from.String() == client.LocalAddr().String(), err)
	}
	must(stranger.WriteTo([]byte("stranger"), client.LocalAddr()))
	settle()
	must(server.WriteTo([]byte("reply"), client.LocalAddr()))
	see("only from its peer")(readSome(client, 99))
	see("sizes")(errorOf(client.Write(pattern(65508))), errorOf(client.Write(pattern(65507))), must(readSome(server, 1<<16)))
	see("to nobody")(say(server, "x"))
	check(stranger.SetDeadline(soon()))
	see("one that is not connected hears of no refusal")(errorOf(readSome(stranger, 1)))

	refused := dial(client) // Its port is held, and takes nothing from others.
	check(refused.SetDeadline(time.Now().Add(5 * time.Second)))
	see("refused")(say(refused, "x"), errorOf(readSome(refused, 1)), say(refused, "x"), say(refused, "x"))
}

func unixSockets() {
	for _, name := range []string{"socket", "@" + must(os.Getwd())} {
		see("nobody")(errorOf(net.Dial("unix", name)))
		l := must(net.Listen("unix", name))
		see("in use")(errorOf(net.Listen("unix", name)), summary(os.Stat("socket")), errorOf(os.Open("socket")))
		a := dial(l).(*net.UnixConn)
		b := must(l.Accept())
		see("addresses")(a.RemoteAddr().String() == name, b.LocalAddr().String() == name, a.LocalAddr(), b.RemoteAddr())
		see("data")(say(a, "question"), a.CloseWrite(), must(io.ReadAll(b)), say(b, "answer"), b.Close(), must(io.ReadAll(a)))
		see("closed")(l.Close(), listing(), errorOf(net.Dial("unix", name)))
	}
	l := must(net.Listen("unix", "stale")).(*net.UnixListener)
	l.SetUnlinkOnClose(false)
	see("a stale name")(l.Close(), errorOf(net.Dial("unix", "stale")), errorOf(net.Listen("unix", "stale")))
}

func interfaces() {
	see("localhost")(net.DefaultResolver.LookupIP(context.Background(), "ip4", "localhost"))
	lo := must(net.InterfaceByName("lo"))
	see("lo")(lo.Index, lo.Flags&(net.FlagUp|net.FlagLoopback), must(lo.Addrs())[0])
}
