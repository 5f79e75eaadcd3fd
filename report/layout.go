package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/sim"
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

// layOut turns facts, in order of time, into lines.
func (f *focus) layOut(told []*fact) (lines []Line) {
	var choruses []chorus
	for _, next := range told {
		if i := f.echoed(choruses, next); i >= 0 {
			choruses[i] = append(choruses[i], next)
		} else {
			choruses = append(choruses, chorus{next})
		}
	}
	var passages []passage
	for _, next := range choruses {
		if last := len(passages) - 1; last >= 0 && f.continues(passages[last], next) {
			passages[last] = append(passages[last], next)
		} else {
			passages = append(passages, passage{next})
		}
	}
	for _, p := range passages {
		line, last := Line{Time: f.clock(p[0][0].at), Text: p.String()}, p[len(p)-1][0]
		for _, one := range slices.Concat(p...) {
			line.Events, line.Breaks = append(line.Events, one.event.ID), line.Breaks || one.weight == breaks
		}
		lines = append(lines, line)
		for _, detail := range last.details {
			lines = append(lines, Line{Text: "  " + detail, Events: []int{cmp.Or(last.event.Cause, last.event.ID)}})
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
		if first.weight == breaks || first.event.Kind == sim.FaultEvent || next.at-first.at > f.Result.Timeout {
			break
		}
		if first.what == next.what && first.details == nil {
			return i
		}
		if !next.closing && slices.ContainsFunc(c, func(one *fact) bool { return one.who == next.who }) {
			break
		}
	}
	return -1
}

func (f *focus) continues(p passage, next chorus) bool {
	first, last := next[0], p[len(p)-1][0]
	return first.who != "" && last.details == nil && !first.closing && first.at-p[0][0].at <= f.Result.Timeout/20 &&
		slices.Equal(slices.Sorted(slices.Values(p[0].nodes())), slices.Sorted(slices.Values(next.nodes()))) &&
		len(p.String())+len(first.what) <= joinWidth
}

func (p passage) String() string {
	var deeds []string
	for _, c := range p {
		deeds = append(deeds, c[0].what)
	}
	nodes := p[0].nodes()
	words := strings.TrimPrefix(nodes[0]+" ", " ") + strings.Join(deeds, ", then ")
	switch others := nodes[1:]; len(others) {
	case 0:
		return words
	case 1:
		return words + "; so does " + others[0]
	default:
		return words + "; so do " + enumerate(others)
	}
}
