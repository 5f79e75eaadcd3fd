package machine

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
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

// Meanings are those that the simulator acts on.
var Meanings = []Meaning{
	{"leads", "it leads the epoch in the group", 1, func(m *machine, _ []byte, args []uint64) { m.node.Leads(args[0]) }},
	{"takes-over", "it leads, in an epoch that the log does not name", 0, func(m *machine, _ []byte, _ []uint64) {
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
	{"gives-up", "it has stopped serving, and is to be treated as if it had exited", 0, func(m *machine, _ []byte, _ []uint64) { m.giveUp() }},
	{"needs-repair", "it has met a known fault that only an operator can mend, so no progress is due", 0, (*machine).needRepair},
	{"violation", "it has seen a promise broken, and the run fails", 0, (*machine).reportViolation},
}

const (
	maxLine   = 1 << 20 // a longer one is split
	tailLines = 8
	maxTrace  = 64 << 10 // of what the runtime prints
)

// output is what a process has printed.
type output struct {
	unfinished [frame.Runtime + 1][]byte // the last line of each stream, if it has no end yet
	tail       [tailLines][]byte         // a ring of the last lines
	lines      int
	runtime    []byte
	crashing   bool // the runtime has begun to tell why it dies
}

func (m *machine) print(stream int64, data []byte) {
	if stream == frame.Runtime {
		m.runtime = append(m.runtime, data...)
		m.runtime = keepCrash(m.runtime)
	}
	for len(data) > 0 && m.node.Up() {
		line, rest, ended := bytes.Cut(data, []byte("\n"))
		data = rest
		if begun := m.unfinished[stream]; len(begun) > 0 || !ended {
			line = append(begun, line...)
		}
		if !ended && len(line) < maxLine {
			m.unfinished[stream] = line
			return
		}
		m.unfinished[stream] = nil
		m.takeLine(stream, bytes.TrimSuffix(line, []byte("\r")))
	}
}

// keepCrash bounds the text that the runtime has printed. The beginning of a crash tells most.
func keepCrash(printed []byte) []byte {
	if len(printed) <= 2*maxTrace {
		return printed
	}
	if at := crashLine.FindIndex(printed); at != nil {
		return printed[at[0]:min(len(printed), at[0]+maxTrace)]
	}
	return printed[maxTrace:]
}

func (m *machine) takeLine(stream int64, line []byte) {
	if m.client != nil && stream == frame.Stdout {
		m.client.takeReply(line)
		return
	}
	if stream == frame.Runtime && m.crashing { // The failure has the stacks.
		return
	}
	m.crashing = m.crashing || stream == frame.Runtime && crashLine.Match(line)
	if stream != frame.Runtime {
		slot := &m.tail[m.lines%tailLines]
		*slot = append((*slot)[:0], line...)
		m.lines++
	}
	if m.node.Tracing() {
		m.node.Log(string(line))
	}
	if m.node.Heeds(trace.Logs) {
		m.node.Notice(trace.Logs, string(line))
	}
	for _, rule := range m.cluster.Rules {
		if groups := rule.Log.FindSubmatch(line); groups != nil && m.node.Up() {
			m.report(rule.Is, line, groups[1:])
		}
	}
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
	m.cluster.excuse = m.node.Name() + " logs that it needs an operator's repair"
	m.node.Sim().Reach("repair needed")
}

func (m *machine) reportViolation(line []byte, _ []uint64) {
	message := fmt.Sprintf("%s logs: %s", m.node.Name(), text.Clip(text.LogLine(string(line)), longestQuote))
	m.node.Fail(kernel.Failure{Check: checkers.Logged, Value: message})
}

// lastLines returns the end of the log, oldest first.
func (o *output) lastLines() (lines []string) {
	for i := max(o.lines-tailLines, 0); i < o.lines; i++ {
		lines = append(lines, string(o.tail[i%tailLines]))
	}
	for _, stream := range []int{frame.Stdout, frame.Stderr} {
		if len(o.unfinished[stream]) > 0 {
			lines = append(lines, string(o.unfinished[stream]))
		}
	}
	return lines
}
