package machine

import (
	"bytes"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

const (
	maxLine   = 1 << 20 // a longer one is split
	tailLines = 8
	maxTrace  = 64 << 10 // of what the runtime prints
)

// output is what a process has printed.
type output struct {
	unfinished [frame.Runtime + 1][]byte // the last line of each stream, if it has no end yet
	tail       [tailLines][]byte         // a ring of the last lines
	first      string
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
		if m.lines == 0 {
			m.first = string(line)
		}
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
		if m.client != nil && rule.Is != violation {
			continue
		}
		if groups := rule.Log.FindSubmatch(line); groups != nil && m.node.Up() {
			m.report(rule.Is, line, groups[1:])
		}
	}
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
