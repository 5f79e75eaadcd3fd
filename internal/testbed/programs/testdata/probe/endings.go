//go:build linux

package main

import (
	"flag"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The ways in which a program ends, or should be ended.

var _ = add(map[string]func(){
	"exit":               func() { log.New(os.Stderr, "", 0).Fatal("giving up") },
	"panic":              dereferenceNil,
	"fatal":              func() { new(sync.Mutex).Unlock() },
	"overflow":           func() { debug.SetMaxStack(1 << 20); recurse(0) },
	"suicide":            func() { check(raise(syscall.SIGKILL)) },
	"loop":               spin,
	"hoard":              hoard,
	"unsimulated":        watchFiles,
	"exit-on-error":      exitOnError,
	"fragile":            fragile,
	"exit-in-init":       idle,
	"sleep-in-init":      func() { logf("awake") },
	"yield-until-due":    yieldUntilDue,
	"poll-until-due":     pollUntilDue,
	"retry-for-a-minute": retryForAMinute,
	"usage":              func() { _ = flag.NewFlagSet("probe", flag.ExitOnError).Parse([]string{"-wrong"}) },
	"give-up":            giveUp,
})

func init() {
	switch os.Args[1] {
	case "exit-in-init":
		logf("no configuration")
		os.Exit(3)
	case "sleep-in-init":
		time.Sleep(time.Second)
	}
}

var nowhere *int

func dereferenceNil() {
	logf("last words")
	*nowhere++
}

func recurse(depth int) int { return recurse(depth+1) + 1 }

//go:noinline
func spin() {
	for {
	}
}

func hoard() {
	var kept [][]byte
	for {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func watchFiles() { see("inotify")(errorOf(unix.InotifyInit1(0))) }

func exitOnError() {
	logf("starts")
	f := create("log")
	for {
		time.Sleep(time.Second)
		must(f.WriteString("x"))
		if f.Sync() != nil {
			os.Exit(1)
		}
	}
}

// fragile does not sync its file, and cannot do without what it wrote.
func fragile() {
	if state, err := os.ReadFile("state"); err == nil && len(state) == 0 {
		logf("state is empty")
		os.Exit(1)
	}
	put("state", "x")
	syncFolder()
	idle()
}

func yieldUntilDue() {
	for began := time.Now(); time.Since(began) < 5*time.Millisecond; {
		runtime.Gosched()
	}
	logf("due")
}

func pollUntilDue() {
	for due := time.Now().Add(5 * time.Millisecond); time.Until(due) > 0; {
	}
	logf("due")
}

// giveUp stays up when its disk fails.
func giveUp() {
	logf("in service")
	for f := create("log"); f.Sync() == nil; {
		time.Sleep(100 * time.Millisecond)
	}
	logf("out of service")
	idle()
}

// retryForAMinute logs how many millions of turns that took.
func retryForAMinute() {
	var due atomic.Bool
	time.AfterFunc(time.Minute, func() { due.Store(true) })
	turns := 0
	for ; !due.Load(); turns++ {
		runtime.Gosched()
	}
	logf("%d", turns/1e6)
}
