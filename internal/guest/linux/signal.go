//go:build linux && (amd64 || arm64)

package linux

import (
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

var _ = handle(map[uintptr]handler{
	syscall.SYS_KILL:           func(c call) (int, errno) { return kill(c.int(0), c.int(1)) },
	syscall.SYS_TGKILL:         func(c call) (int, errno) { return kill(c.int(0), c.int(2)) },
	syscall.SYS_RT_SIGACTION:   succeed,
	syscall.SYS_RT_SIGPROCMASK: succeed,
})

const signalCount = 65

var (
	signals   []syscall.Signal // that package os/signal has yet to take
	signalled queue
)

func kill(target, signal int) (int, errno) {
	switch {
	case signal < 0 || signal >= signalCount:
		return 0, syscall.EINVAL
	case target != pid && target != -pid && target != 0:
		return 0, syscall.ESRCH
	case signal != 0:
		raise(syscall.Signal(signal))
	}
	return 0, 0
}

func raise(signal syscall.Signal) {
	wanted, ignored := process.Disposition(uint32(signal))
	switch {
	case signal != syscall.SIGKILL && wanted:
		signals = append(signals, signal)
		signalled.wake()
	case signal == syscall.SIGKILL || !ignored && isFatal(signal):
		send(frame.Frame{Kind: frame.Killed, A: int64(signal)})
		exit(0)
	}
}

// isFatal reports whether a signal ends a Go program that has not asked for it.
func isFatal(signal syscall.Signal) bool {
	switch signal {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTERM:
		return true
	}
	return false
}

func (kernel) NextSignal() uint32 {
	for len(signals) == 0 {
		signalled.wait()
	}
	next := signals[0]
	signals = signals[1:]
	return uint32(next)
}
