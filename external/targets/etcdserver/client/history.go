package main

import (
	"fmt"
	"maps"
	"strings"
)

// A history is the one state that each revision may have, on any member and at any time.
// It has gaps, since answers come in any order and a revision may be compacted unseen. A check waits for the state that it needs.
type history struct {
	report  func(violation string)
	known   map[int64]sighting
	waiting map[int64][]func(state)
	written map[string]int64 // the revision of each of the traffic's values, or never
}

// A sighting is a state and who told of it first.
type sighting struct {
	state
	source string
}

const (
	firstRevision = 1
	never         = -1
)

func newHistory(report func(string)) history {
	return history{
		report:  report,
		known:   map[int64]sighting{firstRevision: {state{}, "a new cluster"}},
		waiting: map[int64][]func(state){},
		written: map[string]int64{},
	}
}

func (h *history) violated(format string, args ...any) { h.report(fmt.Sprintf(format, args...)) }

// at calls check with the state of a revision, as soon as that is known. It must not change the state.
func (h *history) at(revision int64, check func(state)) {
	if seen, ok := h.known[revision]; ok {
		check(seen.state)
		return
	}
	h.waiting[revision] = append(h.waiting[revision], check)
}

func (h *history) learn(revision int64, s state, source string) {
	if seen, ok := h.known[revision]; ok {
		if !maps.Equal(s, seen.state) {
			h.violated("revision %d has %v by %s, but had %v by %s", revision, s.without(seen.state), source, seen.without(s), seen.source)
		}
		return
	}
	h.known[revision] = sighting{s, source}
	for _, e := range s.within(everything) {
		if strings.HasPrefix(e.key, ownPrefix) {
			h.noteWrite(e.value, e.modified, source)
		}
	}
	checks := h.waiting[revision]
	delete(h.waiting, revision)
	for _, check := range checks {
		check(s)
	}
}

// noteWrite holds a value to one fate. The traffic sends each only once.
func (h *history) noteWrite(value string, revision int64, source string) {
	earlier, noted := h.written[value]
	h.written[value] = revision
	name := strings.TrimRight(value, padding)
	switch {
	case !noted || earlier == revision:
	case earlier == never || revision == never:
		h.violated("the put of %s was not to take effect, but did at revision %d, by %s", name, max(earlier, revision), source)
	default:
		h.violated("the one put of %s took effect at revision %d and, by %s, at revision %d", name, earlier, source, revision)
	}
}
