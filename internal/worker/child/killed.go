package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
)

// maxKills is how often one piece of work is begun before it is given up, if its process is killed every time.
const maxKills = 10

// Killed is the error for work that was given up because its process was killed from outside again and again.
type Killed struct {
	Signal string // the last one
}

func (k *Killed) Error() string {
	message := fmt.Sprintf("a worker was killed from outside %d times in a row (%s)", maxKills, k.Signal)
	if k.Signal == "signal: "+syscall.SIGKILL.String() {
		message += ", as when the system runs out of memory"
	}
	return message
}

// Persist makes attempts at some work for as long as they end in a [*Killed], up to a limit.
// Notify, if there is one, is told of each kill after which it goes on.
func Persist[T any](notify func(signal string), attempt func() (T, error)) (T, error) {
	for kills := 1; ; kills++ {
		result, err := attempt()
		killed, ok := errors.AsType[*Killed](err)
		if !ok || kills == maxKills {
			return result, err
		}
		if notify != nil {
			notify(killed.Signal)
		}
	}
}

// KilledProgram returns a [*Killed] if the error of running a whole command of simrun, which printed this on its
// standard error, shows that it was stopped from outside. Otherwise it returns nil.
func KilledProgram(err error, printed string) error {
	const interrupted = 130
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return nil
	}
	if signal := killedBy(exit.ProcessState, printed); signal != "" {
		return &Killed{signal}
	}
	if exit.ExitCode() == interrupted {
		return &Killed{"interrupted"}
	}
	return nil
}

// The runtime catches some fatal signals, and exits after a report that begins like this.
var signalReport = regexp.MustCompile(`(SIG[A-Z]+): [^\n]*\nPC=\S+ m=\d+ sigcode=(\d+)`)

// The codes of a signal that a process has sent, and not a fault or abort: by kill on Linux and on BSD, and by sigqueue.
var sentCodes = regexp.MustCompile(`^(0|65537|65538|4294967295|18446744073709551615)$`)

// killedBy returns the signal that ended a Go program from outside, given its standard error; or else nothing.
func killedBy(state *os.ProcessState, printed string) string {
	if report := signalReport.FindStringSubmatch(printed); report != nil {
		name, code := report[1], report[2]
		if name == "SIGQUIT" || sentCodes.MatchString(code) {
			return "signal: " + name
		}
		return ""
	}
	if !state.Exited() {
		return state.String()
	}
	return ""
}
