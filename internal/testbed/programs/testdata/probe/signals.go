//go:build linux

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var _ = add(map[string]func(){"signals": signals, "identity": identity})

func raise(s syscall.Signal) error {
	defer settle()
	return syscall.Kill(os.Getpid(), s)
}

func signals() {
	first, second := make(chan os.Signal, 4), make(chan os.Signal, 4)
	signal.Notify(first, syscall.SIGHUP, syscall.SIGUSR1)
	signal.Notify(second, syscall.SIGUSR1)
	see("wanted")(raise(syscall.SIGHUP), <-first, raise(syscall.SIGUSR1), <-first, <-second)
	signal.Stop(first)
	see("stopped")(raise(syscall.SIGUSR1), <-second, len(first))
	see("harmless")(raise(syscall.SIGUSR2), raise(syscall.SIGWINCH), raise(syscall.SIGPIPE), raise(0), raise(99))
	signal.Ignore(syscall.SIGTERM)
	see("ignored")(raise(syscall.SIGTERM), signal.Ignored(syscall.SIGTERM))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	check(must(os.FindProcess(os.Getpid())).Signal(syscall.SIGTERM))
	<-ctx.Done()
	see("wanted again")(signal.Ignored(syscall.SIGTERM))
}

// identity makes the calls that cannot fail, for which package unix has an instruction of its own.
func identity() {
	see("both packages agree")(unix.Getpid() == os.Getpid(), unix.Getppid() == os.Getppid(), unix.Geteuid() == os.Geteuid())
	var now unix.Timeval
	see("one clock")(unix.Gettimeofday(&now), time.Since(time.Unix(now.Unix())).Abs() < time.Minute)
	see("umask")(unix.Umask(0o027), summary(create("f").Stat()))
}
