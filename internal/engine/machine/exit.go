package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"syscall"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
)

// An ending is what is known of why a process has ended.
type ending struct {
	process.Exit
	cause  frame.Kind // that its kernel gave, or zero
	signal syscall.Signal
	lacked string // if it is Unsimulated
	stack  string
	gaveUp bool // it still runs, but says that it no longer serves
}

func (e *ending) note(f *frame.Frame) {
	e.cause, e.signal, e.lacked, e.stack = f.Kind, syscall.Signal(f.A), f.Name, string(f.Data)
}

const longestQuote = 300

// crashLine finds where the runtime begins to tell of a panic or a fatal error.
var crashLine = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.*)`)

// exited decides whether the end of a process is a failure, or a crash like any other.
func (m *machine) exited(end ending) {
	name, crash := m.node.Name(), crashLine.FindSubmatch(m.runtime)
	isNode := m.client == nil
	switch {
	case end.cause == frame.Unsimulated:
		m.node.Fail(m.unsimulated(end))
	case end.cause == frame.Hangs:
		frames := programFrames(string(m.runtime))
		m.node.Fail(kernel.Failure{Check: checkers.Hang, Stack: traceback.Format(frames), Value: fmt.Sprintf(
			"%s is in an endless loop, or spins with no call that lets another goroutine run (the limit %s)", name, watchdog.HangVariable)})
	case end.cause == frame.Outgrows:
		message := fmt.Sprintf("%s keeps more memory than %s allows", name, watchdog.MemoryVariable)
		m.node.Fail(kernel.Failure{Check: checkers.Memory, Value: message})
	case end.Signal != 0:
		m.node.Fail(kernel.Failure{Undecided: true, Value: fmt.Sprintf("the process of %s was ended from outside (%s)", name, end.Signal)})
	case isNode && m.terminating && crash == nil:
		m.node.Crash(kernel.KeepAll)
	case isNode && (m.hasReasonToStop() || m.cluster.isLeaving(m.node.ID()) && crash == nil):
		m.node.Exit()
	case crash != nil:
		m.node.Fail(m.panicked(string(crash[1])))
	default:
		m.node.Fail(m.exitFailure(end))
	}
}

func (m *machine) hasReasonToStop() bool { return m.node.MayStop() || m.damaged || m.mayExit }

// giveUp does what a supervisor does with a program that fails its health check. That takes a while, in which
// the program can still do harm.
func (m *machine) giveUp() {
	switch {
	case m.terminating || m.gaveUp:
	case m.hasReasonToStop():
		m.gaveUp = true
		m.node.SetTimer(healthTimer, m.node.Rand().Between(0, m.cluster.Timeout))
	default:
		m.exited(ending{gaveUp: true})
	}
}

func (m *machine) unsimulated(end ending) kernel.Failure {
	frames := programFrames(end.stack)
	var callers []string
	for _, f := range frames[:min(len(frames), 4)] {
		callers = append(callers, f.Name()+" ("+f.Place+")")
	}
	for line := range strings.Lines(traceback.Format(frames)) {
		m.node.Logf("%s", line)
	}
	message := fmt.Sprintf("%s needs %s, which is not simulated, in %s", m.node.Name(), end.lacked, strings.Join(callers, ", called from "))
	if strings.Contains(end.lacked, "system call") {
		message += "; if it can do without, list the call under refuse in the target file"
	}
	return kernel.Failure{Undecided: true, Value: message}
}

// programFrames returns the first stack in some output, without the runtime and the simulated kernel.
func programFrames(printed string) (frames []traceback.Frame) {
	for _, g := range traceback.Parse(printed) {
		for _, f := range g.Frames {
			pkg := traceback.Package(f.Function)
			if pkg != "runtime" && pkg != "panic" && pkg != "syscall" && !strings.HasPrefix(pkg, "internal/") {
				frames = append(frames, f)
			}
		}
		if frames != nil {
			break
		}
	}
	return frames
}

// panicsForOthers fits the functions that panic on behalf of their callers, such as those of a logger.
var panicsForOthers = regexp.MustCompile(`(?i)^(log|log/slog|go\.uber\.org/zap)[./]|\.(panic|fatal|assert|must)\w*$`)

func (m *machine) panicked(value string) kernel.Failure {
	frames := programFrames(string(m.runtime))
	for len(frames) > 1 && panicsForOthers.MatchString(frames[0].Function) {
		frames = frames[1:]
	}
	site := "the runtime"
	if len(frames) > 0 {
		site = frames[0].Name()
	}
	stack := text.Clip(string(keepCrash(m.runtime)), maxTrace) + "\n"
	return kernel.Failure{
		Check: checkers.Panic, Site: site, Stack: stack + m.quoteLog(),
		Value: fmt.Sprintf("%s panics in %s%s: %s", m.node.Name(), site, m.occasion(), text.Clip(value, longestQuote)),
	}
}

// usageStatus is that of a program that has named a wrong flag, and then listed the right ones.
const usageStatus = 2

func (m *machine) exitFailure(end ending) kernel.Failure {
	how := fmt.Sprintf("exits with status %d", end.Status)
	switch {
	case end.gaveUp:
		how = "gives up"
	case end.cause == frame.Killed:
		how = fmt.Sprintf("sends itself a signal (%s)", end.signal)
	}
	message := m.node.Name() + " " + how + m.occasion()
	if lines := m.lastLines(); lines != nil {
		reason := lines[len(lines)-1]
		if end.Status == usageStatus && m.node.Now() == m.launchedAt {
			reason = cmp.Or(m.first, reason)
		}
		message += ": " + text.Clip(text.LogLine(reason), longestQuote)
	}
	return kernel.Failure{Check: checkers.Exit, Site: how + m.occasion(), Value: message, Stack: m.quoteLog()}
}

// occasion tells a program that cannot start again from one that fails for other reasons.
func (m *machine) occasion() string {
	if m.client == nil && m.starts > 1 && m.node.Now()-m.launchedAt < m.cluster.Timeout {
		return " as it starts again from its disk"
	}
	return ""
}

func (m *machine) quoteLog() string {
	var quoted strings.Builder
	for _, line := range m.lastLines() {
		quoted.WriteString("  log: " + text.Clip(line, longestQuote) + "\n")
	}
	return quoted.String()
}
