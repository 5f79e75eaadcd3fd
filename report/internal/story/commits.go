package story

// This file tells of the log entries in focus: "n2 commits index 1 as #6e90 (c1#1)".

import (
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

type entry struct{ index, digest uint64 }

type indexOnNode struct {
	node  string
	index uint64
}

// weighCommit weighs a node's committing or applying an index. Only the first of those counts, which is the commit
// if the target reports commits.
func (p *observationPass) weighCommit(e *event) weight {
	ledToWrongAnswer := p.violation.OfHistory && e.Cause == p.lastHandler
	if !p.indexes[indexOf(e)] && !ledToWrongAnswer {
		return 0
	}
	key := indexOnNode{e.Node, indexOf(e)}
	if p.seenIndexes[key] {
		return 0
	}
	p.seenIndexes[key] = true
	if p.hasNode(e.Node) {
		return ownCommit
	}
	return otherCommit
}

// addCommitRemarks names the requests in the entry and, for a culprit, quotes the node's log.
func (p *observationPass) addCommitRemarks(one *fact) {
	e := one.event
	requests := p.requestIn[entry{indexOf(e), digestOf(e)}]
	one.words += wording.Enclosed(" (", strings.Join(requests, ", "), ")")
	if one.breaksPromise() {
		one.words += p.logChange(e)
	}
}

// requestsByEntry names the requests in each entry at an index in focus. A commit gives only a digest,
// so they are those that a node applies at the index after committing that digest there.
func (f *focus) requestsByEntry() map[entry][]string {
	requests := map[entry][]string{}
	committed := map[indexOnNode]entry{} // since the node last started
	for e := range f.Events.All {
		key := indexOnNode{e.Node, indexOf(e)}
		switch {
		case e.Observes(trace.Crashes):
			maps.DeleteFunc(committed, func(at indexOnNode, _ entry) bool { return at.node == e.Node })
		case e.Observes(trace.Commits) && f.indexes[key.index]:
			committed[key] = entry{key.index, digestOf(e)}
		case e.Observes(trace.Applies):
			held, known := committed[key]
			if !known {
				continue
			}
			applied := appliedRequest(e)
			name := wording.Request(applied.client, applied.seq)
			if !slices.Contains(requests[held], name) {
				requests[held] = append(requests[held], name)
			}
		}
	}
	return requests
}
