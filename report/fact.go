package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// A fact is something that a story could tell.
type fact struct {
	event     *trace.Event
	at        time.Duration
	order     int
	who, what string   // who is empty for a fault
	gist      string   // what, without the remarks that differ from one time to the next; empty if it has none
	repeats   string   // how often it happens, if it stands for several
	details   []string // lines of its own that follow
	accounts  []int    // the IDs of the faults, messages, operations and elections that it tells of
	solo      bool     // it is told in full even if another node does the same
	closing   bool     // it sums up how the run ends
	weight    int
	class     string // the more facts of a class are told, the less the next is worth
}

// Weights. Facts are told from the top down, for as long as there is room.
const (
	breaks       = 1000 // it breaks the promise
	needed       = 200  // a shrunk scenario has it, so the failure needs it
	central      = 90
	related      = 65
	background   = 45
	worthTelling = 38
	marginal     = 15
)

// few is the most faults, or operations, that a story takes to be all needed.
const few = 10

func newFact(e *trace.Event, what string, weight int, class string) *fact {
	return &fact{event: e, at: e.At, order: e.ID, who: e.Node, what: what, weight: weight, class: class}
}

// facts returns all that could be told, the weightiest first.
func (f *focus) facts() []*fact {
	facts := append(f.observationFacts(), f.endingFacts()...)
	facts = f.countRepeats(slices.Concat(facts, f.messageFacts(facts), f.faultFacts()))
	facts = onceEach(slices.Concat(facts, f.evidenceFacts(), f.plainFacts(), f.operationFacts()))
	for _, one := range facts {
		if one.weight < needed && !one.closing {
			one.weight -= f.remoteness(one.at)
		}
	}
	sort := func() {
		slices.SortStableFunc(facts, func(a, b *fact) int { return cmp.Or(b.weight-a.weight, b.order-a.order) })
	}
	sort()
	// The same words from another node cost no line, so only new words make a class count for less.
	sayings, discounts := map[string]int{}, map[[2]string]int{}
	for _, one := range facts {
		key := [2]string{one.class, one.what}
		if _, said := discounts[key]; !said {
			discounts[key] = 5 * sayings[one.class]
			sayings[one.class]++
		}
		if one.weight < needed {
			one.weight -= discounts[key]
		}
	}
	sort()
	return facts
}

// onceEach keeps the weightier of two facts that say the same of one event, which would read as if it had happened twice.
func onceEach(facts []*fact) (kept []*fact) {
	type saying struct {
		event int
		what  string
	}
	firsts := make(map[saying]*fact, len(facts))
	for _, one := range facts {
		key := saying{one.event.ID, one.what}
		if first := firsts[key]; first != nil {
			first.weight = max(first.weight, one.weight)
			continue
		}
		firsts[key] = one
		kept = append(kept, one)
	}
	return kept
}

// countRepeats tells once, the first time, what a node does in the same words more than twice. A time when it does that
// with other remarks ends the series, so that the count is of all the times from the first to the last.
func (f *focus) countRepeats(facts []*fact) (kept []*fact) {
	type deed struct{ who, gist string }
	var all [][]*fact
	open := map[deed]int{} // places in all
	for _, one := range facts {
		key := deed{one.who, cmp.Or(one.gist, one.what)}
		place, begun := open[key]
		if begun && all[place][0].what == one.what && all[place][0].weight != breaks && one.weight != breaks {
			all[place] = append(all[place], one)
			continue
		}
		open[key] = len(all)
		all = append(all, []*fact{one})
	}
	for _, series := range all {
		if len(series) <= 2 {
			kept = append(kept, series...)
		} else {
			kept = append(kept, f.sumUp(series))
		}
	}
	return kept
}

// sumUp makes the first fact of a series stand for all.
func (f *focus) sumUp(series []*fact) *fact {
	first, last := series[0], series[len(series)-1]
	first.repeats = fmt.Sprintf(" (%d times, the last at %s)", len(series), f.clock(last.at))
	for _, one := range series[1:] {
		first.weight = max(first.weight, one.weight)
		if one.details == nil {
			first.accounts = append(first.accounts, one.accounts...)
		} else { // Its details are not told, and so neither is their message.
			first.accounts = append(first.accounts, one.event.ID)
		}
	}
	if first.class != mishapNoun && first.weight < related { // It is routine.
		first.weight -= 10
	}
	return first
}

// remoteness is what a fact loses for happening long before the next culprit, or in a stall, after the faults.
func (f *focus) remoteness(at time.Duration) int {
	const most = 20
	if f.isStall() && at > f.Result.Calm {
		return min(int(5*(at-f.Result.Calm)/f.Result.Timeout), central)
	} else if f.isStall() {
		return 0
	}
	if i := slices.IndexFunc(f.culprits, func(e *trace.Event) bool { return e.At >= at }); i >= 0 {
		return min(int((f.culprits[i].At-at)/f.Result.Timeout), most)
	}
	return 0
}
