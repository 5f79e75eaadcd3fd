package machine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A Rule says what a line of a program's log means.
type Rule struct {
	Log *regexp.Regexp
	Is  string // the name of one of Meanings, or else of a mark, whose arguments are the first groups
}

// A Meaning is something that a line can say.
type Meaning struct {
	Name, Doc string
	Groups    int // that its pattern must have

	report func(m *machine, line []byte, args []uint64)
}

const (
	takesOver = "takes-over"
	violation = "violation" // the one meaning that a client's log can have too
)

// Meanings are those that the simulator acts on.
var Meanings = []Meaning{
	{"leads", "it leads the epoch in the group", 1, func(m *machine, _ []byte, args []uint64) { m.node.Leads(args[0]) }},
	{takesOver, "it leads, in an epoch that the log does not name", 0, func(m *machine, _ []byte, _ []uint64) {
		m.cluster.takeovers++
		m.node.Leads(m.cluster.takeovers)
	}},
	{"enters", "it is in the epoch in the group", 1, func(m *machine, _ []byte, args []uint64) { m.node.Entered(args[0]) }},
	{"stops-leading", "it no longer leads the epoch in the group", 1, func(m *machine, _ []byte, args []uint64) {
		m.node.StopsLeading(args[0])
	}},
	{"commits", "the index in the first group is decided as the text in the second", 2, func(m *machine, _ []byte, args []uint64) {
		m.node.Committed(args[0], args[1])
	}},
	{"has-state", "at the index in the first group, its state is the text in the second", 2, func(m *machine, _ []byte, args []uint64) {
		m.node.State(args[0], args[1])
	}},
	{"may-exit", "it has a reason to exit, and is restarted if it does", 0, func(m *machine, _ []byte, _ []uint64) { m.mayExit = true }},
	{"gives-up", "it has stopped serving, and is to be treated as if it had exited", 0, func(m *machine, _ []byte, _ []uint64) {
		m.giveUp()
	}},
	{"needs-repair", "it has met a known fault that only an operator can mend, so no progress is due", 0, (*machine).needRepair},
	{violation, "it has seen a promise broken, and the run fails", 0, (*machine).reportViolation},
}

// Unreported returns the triggers that programs never give under some rules.
func Unreported(rules []Rule) []string {
	reported := map[string]bool{}
	for _, rule := range rules {
		switch {
		case rule.Is == takesOver:
			reported[trace.Leads.String()] = true
		case slices.ContainsFunc(Meanings, func(m Meaning) bool { return m.Name == rule.Is }):
			reported[rule.Is] = true
		default:
			reported[trace.Marks.String()] = true
		}
	}
	var unreported []string
	for _, kind := range []trace.Kind{trace.Leads, trace.Enters, trace.Commits, trace.Applies, trace.Marks} {
		if !reported[kind.String()] {
			unreported = append(unreported, kind.String())
		}
	}
	return unreported
}

// report takes a group for a number if it is one, and otherwise for a text to compare.
func (m *machine) report(name string, line []byte, groups [][]byte) {
	args := make([]uint64, len(groups))
	for i, group := range groups {
		number, err := strconv.ParseUint(string(group), 10, 64)
		if err != nil {
			number = sim.Hash(group)
		}
		args[i] = number
	}
	for _, meaning := range Meanings {
		if meaning.Name == name {
			meaning.report(m, line, args)
			return
		}
	}
	m.node.Mark(name, args...)
}

func (m *machine) needRepair([]byte, []uint64) {
	m.cluster.broken = m.node.ID()
	m.node.Sim().Reach("repair needed")
}

func (m *machine) reportViolation(line []byte, _ []uint64) {
	message := fmt.Sprintf("%s logs: %s", m.node.Name(), text.Clip(text.LogLine(string(line)), longestQuote))
	m.node.Fail(kernel.Failure{Check: checkers.Logged, Value: message})
}
