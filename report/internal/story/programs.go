package story

// This file tells what only whole programs have: files, connections and a log.

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

// logLinesTold is how many of the last lines of a program that has failed are worth telling.
const logLinesTold = 5

func (f *focus) programFacts() (facts []*fact) {
	if !f.Target.Processes {
		return nil
	}
	var previous *event
	breakTold := false // since the last fault, which breaks many connections alike
	for e := range f.tellable.All {
		switch {
		case e.Observes(trace.Crashes) && e.Text != "" && !f.faultTellsLoss(e):
			one := newFact(e, "on "+e.Node+", "+e.Text, lostData, fileTopic)
			one.node = ""
			facts = append(facts, one.wrapped())
		case e.Observes(trace.Damaged):
			facts = append(facts, f.wordedFact(e, needed, fileTopic))
		case e.Observes(trace.Disconnects) && !breakTold && (!f.isStall() || !trace.IdentityOf(e.Node).IsClient()):
			breakTold = true
			facts = append(facts, f.wordedFact(e, brokenConnection, connectionTopic))
		case e.Kind == trace.FaultEvent && f.isCueOf(previous, e):
			facts = append(facts, f.wordedFact(previous, faultCue, fileTopic))
		}
		if e.Kind == trace.FaultEvent {
			breakTold = false
		}
		previous = e
	}
	return slices.Concat(facts, f.lastLogFacts(), f.exitFacts(), f.waitingClientFacts())
}

func (f *focus) wordedFact(e *event, w weight, t topic) *fact {
	if e.Kind == trace.LogEvent {
		return newFact(e, "logs: "+text.LogLine(e.Text), w, t)
	}
	return newFact(e, f.Wording.Observation(&e.Event), w, t)
}

// faultTellsLoss reports whether a crash is the only one of a fault, whose line then says what was lost.
func (f *focus) faultTellsLoss(crash *event) bool {
	cause := f.Cause(crash)
	return cause != nil && cause.Kind == trace.FaultEvent && len(cause.Involved) == 1
}

// isCueOf reports whether an event is the system call or log line at which a fault starts.
func (f *focus) isCueOf(e, start *event) bool {
	planned := &f.Scenario.Faults[start.Nth]
	if e == nil || planned.When == "" || planned.After != 0 || e.Step != start.Step {
		return false
	}
	return e.Kind == trace.LogEvent || e.Observes(trace.Syncs, trace.Synced, trace.Writes, trace.Renames, trace.Renamed)
}

// lastLogFacts tells the end of the log of a program that has failed or, in a stall, of each that should have served.
func (f *focus) lastLogFacts() (facts []*fact) {
	told, most := map[string]int{}, logLinesTold
	switch {
	case f.isStall():
		most = 2
	case !f.failsInHandler():
		return nil
	}
	for e := range f.tellable.Backward {
		switch {
		case e.Observes(trace.Restarts):
			told[e.Node] = most
		case e.Kind == trace.LogEvent && told[e.Node] < most && f.violationNames(e.Node):
			one := f.wordedFact(e, lastLogLine-sameTopicPenalty*weight(told[e.Node]), logLineTopic)
			facts = append(facts, one)
			told[e.Node]++
		}
	}
	for _, one := range facts {
		one.closing = true // It is no less telling for coming late, and shares a line with no other of its node.
	}
	return facts
}

// exitFacts tells, in a stall, the line with which each node last stopped itself.
func (f *focus) exitFacts() (facts []*fact) {
	if !f.isStall() {
		return nil
	}
	halted, told := map[string]bool{}, map[string]bool{}
	for e := range f.tellable.Backward {
		switch {
		case e.Observes(trace.Halts):
			halted[e.Node] = true
		case e.Kind == trace.LogEvent && halted[e.Node] && !told[e.Node]:
			told[e.Node] = true
			one := f.wordedFact(e, reasonToExit, generalTopic)
			one.closing = true
			facts = append(facts, one)
		}
	}
	return facts
}

// waitingClientFacts tells the last line that a starved client has logged, and the last of its connections to break.
func (f *focus) waitingClientFacts() (facts []*fact) {
	if !f.isStall() || len(f.violation.Operations) == 0 {
		return nil
	}
	client := f.Result.History[f.violation.Operations[0]].Client.String()
	isOwnLine := func(e *event) bool { return e.Kind == trace.LogEvent && !strings.HasPrefix(e.Text, trace.ReplyPrefix) }
	isBreak := func(e *event) bool { return e.Observes(trace.Disconnects) }
	for _, fits := range []func(*event) bool{isOwnLine, isBreak} {
		for e := range f.tellable.Backward {
			if e.Node == client && fits(e) {
				one := f.wordedFact(e, clientsLastWords, generalTopic)
				one.closing = true
				facts = append(facts, one)
				break
			}
		}
	}
	return facts
}

// wrapped moves what does not fit on a fact's line to the next.
func (one *fact) wrapped() *fact {
	if len(one.words) <= maxWidth {
		return one
	}
	if space := strings.LastIndexByte(one.words[:maxWidth], ' '); space > 0 {
		one.words, one.detail = one.words[:space], one.words[space+1:]
	}
	return one
}

var programEnds = map[string]string{
	checkers.Panic: "panics", checkers.Exit: "exits", checkers.Hang: "hangs", checkers.Memory: "runs out of memory",
}

// programEndFact tells how a program has failed, after all that it logged.
func (f *focus) programEndFact(start *event) *fact {
	words, known := programEnds[f.violation.Check]
	if !known {
		words = "fails the run"
	}
	if start.Kind == trace.ReceivedEvent {
		words += wording.Prefixed(" on a message from ", start.Peer)
	}
	one := newFact(start, words, breaksPromise, generalTopic)
	one.order, one.closing = f.Events.Last().ID+1, true
	return one
}
