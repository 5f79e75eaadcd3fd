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
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/child"
	"github.com/quorumsim/quorumsim/internal/traceback"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// autopsy names the cause of a child's death, in words that do not depend on what the child had run before.
func (w *worker) autopsy(ctx context.Context, j *job, d *child.Died) *explore.Death {
	v, known := crashOf(d)
	if !known {
		v = exitOf(w.dieAgain(ctx, j, d))
	}
	return &explore.Death{Seed: d.Seed, Violation: v}
}

var runtimeVerdict = regexp.MustCompile(`(?m)^(fatal error|panic): .*`)

// crashOf explains a death that left a stack.
func crashOf(d *child.Died) (v checkers.Violation, known bool) {
	if a := d.Alarm; a != nil {
		v = checkers.Violation{Check: checkers.Memory, Message: a.Message, Site: a.Site, Stack: a.Stack}
		if a.Hang {
			v.Check = checkers.Hang
		}
		return v, true
	}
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
		// Both have worked before. If they did not, the witness would refuse the job.
		if g, err := explore.NewGenerator(w.target, w.pins); err == nil {
			if s, err := g.Scenario(first.Seed); err == nil {
				again.Scenario = scenario.Marshal(w.target, s)
			}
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
		for _, e := range x.Sim().Envs() {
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
	x, err := scenario.Start(&watched, s, scenario.Probes{Trace: func(e *sim.Event) {
		switch e.Kind {
		case sim.ReceivedEvent:
			announce(e.Node, "Receive", fmt.Sprintf("receives %s from %s at step %d", e.Type, e.Peer, e.Step))
		case sim.TimerEvent:
			announce(e.Node, "Timer", fmt.Sprintf("handles timer %d at step %d", e.Nth, e.Step))
		case sim.CallEvent, sim.InvokeEvent:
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
	v := checkers.Violation{Check: checkers.Exit}
	if status, exited := strings.CutPrefix(d.Status, "exit status "); exited {
		v.Message = "a node calls os.Exit(" + status + ")"
	} else {
		v.Message = "the process was ended from outside, as when the system runs out of memory (" + d.Status + ")"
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
