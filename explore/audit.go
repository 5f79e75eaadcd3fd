package explore

import (
	"fmt"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/dump"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A campaign runs every failing seed again, and some passing ones. Watching their messages too costs as much as
// dozens of runs, so it does that for fewer; whoever reports a failure calls [Audit] on it.
// The seed alone decides, so that campaigns agree.
const (
	repeatOneIn = 128
	watchOneIn  = 1024
	// The messages of a longer run are not watched: that would take seconds.
	watchedEvents = 20_000
)

func auditSome(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	if s.Seed%watchOneIn == 1 {
		return Audit(t, s, first)
	}
	if first.Verdict == scenario.Fail || s.Seed%repeatOneIn == 1 {
		return repeat(t, s, first)
	}
	return first
}

func repeat(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	if second, err := scenario.Run(t, s, scenario.Probes{}); err != nil || second.Record() != first.Record() {
		return unsteady(first, diagnose(t, s, first, second))
	}
	return first
}

// Audit runs a scenario again, and watches its messages. It returns the first result if the runs are the same and
// every message arrives as it was sent. Otherwise it returns a failure of determinism, with the first event that
// differs and the likely cause. A scenario that is recorded as such a failure gets several chances to differ.
func Audit(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	if first.Events > watchedEvents && s.Recorded.Check != checkers.Determinism {
		return repeat(t, s, first)
	}
	// A failure only has to come again. A pass may hide a difference, such as the order of two sends,
	// that no fingerprint shows in this run but would in another, so it takes two watched runs to compare.
	tries := 2
	if s.Recorded.Check == checkers.Determinism {
		tries = 2 * reruns
	} else if first.Verdict == scenario.Fail {
		tries = 1
	}
	var sent uint64
	for try := range tries {
		var post postWatch
		second, err := inspect.Run(transparent(t), s, inspect.Hooks{Trace: post.see})
		if post.changed != nil {
			return unsteady(first, post.changed)
		}
		if err != nil || second.Record() != first.Record() || try > 0 && post.sent != sent {
			return unsteady(first, diagnose(t, s, first, second))
		}
		sent = post.sent
	}
	return first
}

func unsteady(first *scenario.Result, v *checkers.Violation) *scenario.Result {
	failed := *first
	v.Check = checkers.Determinism
	failed.Verdict, failed.Violation = scenario.Fail, v
	return &failed
}

// transparent returns the target with its messages described by all that they hold, which its own words may not tell.
func transparent(t *scenario.Target) *scenario.Target {
	var buffer []byte
	open := *t
	open.Messages.Describe = func(message any) string {
		if t.Messages.Digest != nil {
			return "with digest " + strconv.FormatUint(t.Messages.Digest(message), 16)
		}
		buffer = dump.Append(buffer[:0], message)
		return string(buffer)
	}
	return &open
}

// A postWatch compares each message on arrival with what it was when it was sent.
type postWatch struct {
	underWay map[int]letter // by the event that sent it
	changed  *checkers.Violation
	sent     uint64 // a hash of all that was sent, in order
}

var textSeed = maphash.MakeSeed()

type letter struct {
	step int
	text string
}

func (w *postWatch) see(e *trace.Event) {
	switch {
	case e.Kind == trace.SentEvent:
		w.sent = sim.Mix(sim.Mix(w.sent, maphash.String(textSeed, e.Peer)), maphash.String(textSeed, e.Text))
		if w.underWay == nil {
			w.underWay = map[int]letter{}
		}
		w.underWay[e.ID] = letter{e.Step, e.Text}
	case e.Kind == trace.ReceivedEvent && w.changed == nil:
		if sent, ok := w.underWay[e.Cause]; ok && sent.text != e.Text {
			was, is := contrast(sent.text, e.Text)
			w.changed = &checkers.Violation{Site: "changed message", Steps: []int{sent.step, e.Step}, Message: fmt.Sprintf(
				"a message changed after it was sent: %s sends %s %s at step %d, and %s receives %s at step %d; "+
					"copy what the sender reuses, or a receiver changes", e.Peer, e.Type, was, sent.step, e.Node, is, e.Step)}
		}
		fallthrough
	case e.Kind == trace.MissedEvent:
		delete(w.underWay, e.Cause)
	}
}

// contrast shortens two long texts to the parts around their first difference.
func contrast(a, b string) (string, string) {
	const head, before, after = 50, 30, 70
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	shorten := func(s string) string {
		if len(s) > same+after {
			s = s[:same+after] + "…"
		}
		if same > head+before {
			s = s[:head] + "…" + s[same-before:]
		}
		return strings.ToValidUTF8(s, "?")
	}
	return shorten(a), shorten(b)
}
