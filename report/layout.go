package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// joinWidth is how long a line may grow by telling one deed after another.
const joinWidth = 110

// A chorus is facts of several nodes that have the same words, and are told once.
type chorus []*fact

func (c chorus) nodes() (nodes []string) {
	for _, one := range c {
		if !slices.Contains(nodes, one.who) {
			nodes = append(nodes, one.who)
		}
	}
	slices.Sort(nodes[1:])
	return nodes
}

// A passage is what the same nodes do one after another, on one line.
type passage []chorus

// last returns the deed whose details follow the passage.
func (p passage) last() *fact { return p[len(p)-1][0] }

// layOut turns facts, in order of time, into passages.
func (f *focus) layOut(told []*fact) (passages []passage) {
	var choruses []chorus
	for _, next := range told {
		if i := f.echoed(choruses, next); i >= 0 {
			choruses[i] = append(choruses[i], next)
		} else {
			choruses = append(choruses, chorus{next})
		}
	}
	for _, next := range choruses {
		if last := len(passages) - 1; last >= 0 && f.continues(passages[last], next) {
			passages[last] = append(passages[last], next)
		} else {
			passages = append(passages, passage{next})
		}
	}
	return passages
}

// height returns how many lines some passages take.
func height(passages []passage) (lines int) {
	for _, p := range passages {
		lines += 1 + len(p.last().details)
	}
	return lines
}

func (f *focus) lines(passages []passage) (lines []Line) {
	for _, p := range passages {
		line, last := Line{Time: f.clock(p[0][0].at), Text: f.word(p)}, p.last()
		for _, one := range slices.Concat(p...) {
			line.Events = append(line.Events, one.event.ID)
			line.Breaks = line.Breaks || one.weight == breaks
		}
		lines = append(lines, line)
		for _, detail := range last.details {
			lines = append(lines, Line{Text: fit("  "+detail, maxWidth), Events: []int{cmp.Or(last.event.Cause, last.event.ID)}})
		}
	}
	return lines
}

// echoed finds a recent chorus that says the same as a fact, with no fault or deed of the same node since; or returns -1.
func (f *focus) echoed(choruses []chorus, next *fact) int {
	if next.who == "" || next.weight == breaks || next.details != nil || next.solo {
		return -1
	}
	for i, c := range slices.Backward(choruses) {
		first := c[0]
		if first.weight == breaks || first.event.Kind == trace.FaultEvent || next.at-first.at > f.Result.Timeout {
			break
		}
		again := slices.ContainsFunc(c, func(one *fact) bool { return one.who == next.who })
		if first.what == next.what && first.repeats == next.repeats && first.details == nil && !again {
			return i
		}
		if again && !next.closing {
			break
		}
	}
	return -1
}

// moment is how long after its time a line may go on without saying so.
func (f *focus) moment() time.Duration { return f.Result.Timeout / 20 }

func (f *focus) continues(p passage, next chorus) bool {
	first, last := next[0], p.last()
	return first.who != "" && last.details == nil && last.repeats == "" && first.repeats == "" && !first.closing &&
		first.at-p[0][0].at <= f.moment() &&
		slices.Equal(slices.Sorted(slices.Values(p[0].nodes())), slices.Sorted(slices.Values(next.nodes()))) &&
		len(p.deeds())+len(p.others())+len(first.what) <= joinWidth
}

// word puts a passage on a line. If that is too long, the deed is cut, and not how often or by whom else it is done.
func (f *focus) word(p passage) string {
	ending := p.last().repeats + p.others()
	end := slices.MaxFunc(slices.Concat(p...), func(a, b *fact) int { return cmp.Compare(a.at, b.at) }).at
	if end-p[0][0].at > f.moment() {
		ending += ", by " + f.clock(end)
	}
	return fit(p.deeds(), max(maxWidth-len(ending), maxWidth/2)) + ending
}

// deeds says what the first node of a passage does.
func (p passage) deeds() string {
	var deeds []string
	for _, c := range p {
		deeds = append(deeds, c[0].what)
	}
	return enclosed("", p[0][0].who, " ") + strings.Join(deeds, ", then ")
}

// others says who else does the same.
func (p passage) others() string {
	others := p[0].nodes()[1:]
	if len(others) == 0 {
		return ""
	}
	verb := auxiliary(p[0][0].what, len(others))
	if slices.ContainsFunc(p, func(c chorus) bool { return auxiliary(c[0].what, len(others)) != verb }) {
		return "; likewise " + enumerate(others)
	}
	return "; so " + verb + " " + enumerate(others)
}

// auxiliary returns the verb that stands for a deed of so many nodes: "is down; so are n2 and n3".
func auxiliary(deed string, nodes int) string {
	one, several := "does", "do"
	verb, _, _ := strings.Cut(deed, " ")
	switch verb {
	case "is":
		one, several = "is", "are"
	case "has":
		one, several = "has", "have"
	}
	if nodes > 1 {
		return several
	}
	return one
}
