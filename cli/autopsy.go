package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/worker/child"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// causeOf explains one death of a child, by what the child left.
func causeOf(d *child.Died) *campaign.Death {
	death := &campaign.Death{Seed: d.Seed}
	a := d.Alarm
	switch {
	case a == nil && starved(d.Output):
		death.Unknown = fmt.Sprintf("the system refused a worker more memory or threads; raise its limits, or set %s below them",
			watchdog.MemoryVariable)
	case a == nil:
		v, known := crashOf(d)
		if !known {
			v = exitOf(&child.Died{Status: d.Status}) // The output may be from other seeds.
		}
		death.Violation = v
	case a.Cause == watchdog.Hang:
		death.Violation = checkers.Violation{Check: checkers.Hang, Message: a.Message, Site: a.Site, Stack: a.Stack}
	case a.Cause == watchdog.Runaway:
		death.Violation = checkers.Violation{Check: checkers.Memory, Message: a.Message, Site: a.Site, Stack: a.Stack}
	default:
		death.Unknown = a.Message
	}
	return death
}

// autopsy names the cause of a death that has been confirmed, in words that do not depend on what the child had run before.
func (w *worker) autopsy(ctx context.Context, j *job, death *campaign.Death, d *child.Died) *campaign.Death {
	if _, known := crashOf(d); d.Alarm == nil && !known {
		death.Violation = exitOf(w.dieAgain(ctx, j, d))
	}
	return death
}

var (
	runtimeVerdict = regexp.MustCompile(`(?m)^(fatal error: |panic: |SIG[A-Z]+: ).*`)
	shortage       = regexp.MustCompile(`(?m)^(fatal error|runtime|runtime/cgo): .*` +
		`(out of memory|cannot allocate memory|failed to create new OS thread|pthread_create failed)`)
	// The runtime gives the size that it was refused in one of two ways. Twelve digits are 100 GB.
	absurdBlock = regexp.MustCompile(`(cannot allocate |runtime\.sysMapOS\(0x[0-9a-f]+\??, 0x)(\d{12,}-byte block|[0-9a-f]{10,})`)
)

// starved reports whether a child ended because the system ran short. Whoever asks next is refused,
// so a node is to blame only if no system could have given what it asked for.
func starved(output string) bool {
	if !shortage.MatchString(output) {
		return false
	}
	goroutines := traceback.Parse(output)
	byNode := goroutines != nil && goroutines[0].Tested() != nil && !goroutines[0].InSimulator()
	return !byNode || !absurdBlock.MatchString(output)
}

// crashOf explains a death that left a stack.
func crashOf(d *child.Died) (v checkers.Violation, known bool) {
	output, verdict := d.Output, ""
	if found := runtimeVerdict.FindAllStringIndex(output, -1); found != nil {
		last := found[len(found)-1]
		output, verdict = output[last[0]:], output[last[0]:last[1]]
	}
	goroutines := traceback.Parse(output)
	if goroutines == nil {
		return v, false
	}
	g := goroutines[0]
	if verdict == "" {
		g = goroutines[len(goroutines)-1] // The child printed it itself, after anything that nodes did.
	}
	frames := g.Tested()
	v = checkers.Violation{Check: checkers.Exit, Site: "a node", Stack: traceback.Format(frames)}
	if frames != nil {
		v.Site = frames[0].Name()
	}
	switch {
	case verdict == "fatal error: stack overflow":
		v.Site = cmp.Or(recurring(frames), v.Site)
		v.Message = "a stack overflow: endless recursion in " + v.Site
	case strings.Contains(verdict, "out of memory") || strings.Contains(verdict, "cannot allocate memory"):
		v.Check, v.Message = checkers.Memory, "runaway memory in "+v.Site+": the system has no more"
	case verdict != "":
		v.Message = fmt.Sprintf("%s ends the process with a %.200s", v.Site, verdict)
	case g.Calls("runtime.Goexit"):
		v.Message = v.Site + " calls runtime.Goexit"
	case g.Calls("log.Fatal") || g.Calls("log.(*Logger).Fatal"):
		v.Message = v.Site + " calls log.Fatal: " + lastLine(output[:strings.LastIndex(output, "\ngoroutine ")+1])
	default:
		return v, false
	}
	return v, true
}

// recurring returns the first name in the alphabet among those that recur, for it is chance where in their cycle
// the stack ends.
func recurring(frames []traceback.Frame) string {
	var names []string
	for _, f := range frames {
		names = append(names, f.Name())
	}
	slices.Sort(names)
	for i := 2; i < len(names); i++ {
		if names[i] == names[i-2] {
			return names[i]
		}
	}
	return ""
}

// Nothing runs between os.Exit and the end. So the run is made again, by a witness that announces each handler.
const witnessMark = "\n\x00handler\t"

// dieAgain returns the death of a witness, or else the first one without its output, which may be from other seeds.
func (w *worker) dieAgain(ctx context.Context, j *job, first *child.Died) *child.Died {
	again := &job{Scenario: j.Scenario, Witness: true}
	if j.Sweep != nil {
		if s := w.scenarioOf(first.Seed); s != nil { // Without one, the witness refuses the job.
			again.Scenario = scenario.Marshal(w.target, s)
		}
	}
	_, err := w.Call(ctx, again)
	if second, ok := errors.AsType[*child.Died](err); ok && second.Status == first.Status {
		return second
	}
	return &child.Died{Status: first.Status}
}

// witness runs a scenario, in the child.
func witness(t *scenario.Target, s *scenario.Scenario) error {
	var x *scenario.Execution
	announce := func(node, method, occasion string) {
		site := "a handler"
		for _, e := range inspect.Kernel(x).Envs() {
			if e.Name() == node && e.Node() != nil && method != "" {
				site = methodName(e.Node(), method)
			}
		}
		fmt.Fprintf(os.Stderr, "%s%s\t%s %s\n", witnessMark, site, node, occasion)
	}
	watched := *t
	watched.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := t.Setup(c)
		start := system.Start
		system.Start = func(e *sim.Env) sim.Node {
			fmt.Fprintf(os.Stderr, "%sStart\t%s starts\n", witnessMark, e.Name())
			return start(e)
		}
		return system, err
	}
	x, err := inspect.Start(&watched, s, inspect.Hooks{Trace: func(e *trace.Event) {
		switch e.Kind {
		case trace.ReceivedEvent:
			announce(e.Node, "Receive", fmt.Sprintf("receives %s from %s at step %d", e.Type, e.Peer, e.Step))
		case trace.TimerEvent:
			announce(e.Node, "Timer", fmt.Sprintf("handles timer %d at step %d", e.Nth, e.Step))
		case trace.CallEvent, trace.InvokeEvent:
			announce(e.Node, "", fmt.Sprintf("is called at step %d", e.Step))
		}
	}})
	if err == nil {
		x.Finish()
	}
	return err
}

// methodName spells a method as a stack would.
func methodName(node sim.Node, method string) string {
	name, isPointer := strings.CutPrefix(fmt.Sprintf("%T", node), "*")
	if isPointer {
		name = strings.Replace(name, ".", ".(*", 1) + ")"
	}
	return name + "." + method
}

// exitOf explains a death that left no stack.
func exitOf(d *child.Died) checkers.Violation {
	v := checkers.Violation{Check: checkers.Exit, Message: "a node ends the process (" + d.Status + ")"}
	if status, exited := strings.CutPrefix(d.Status, "exit status "); exited {
		v.Message = "a node calls os.Exit(" + status + ")"
	}
	if at := strings.LastIndex(d.Output, witnessMark); at >= 0 {
		announcement, printed, _ := strings.Cut(d.Output[at+len(witnessMark):], "\n")
		site, occasion, _ := strings.Cut(announcement, "\t")
		v.Site, v.Message = site, fmt.Sprintf("%s in or below %s, when %s", v.Message, site, occasion)
		if words := lastLine(printed); words != "" {
			v.Message += ", after printing: " + words
		}
	}
	return v
}

var wallTime = regexp.MustCompile(`(\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)? ?`)

// lastLine returns a node's last words, without the time of day that a logger may have added.
func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return fmt.Sprintf("%.200s", wallTime.ReplaceAllString(output[strings.LastIndexByte(output, '\n')+1:], ""))
}
