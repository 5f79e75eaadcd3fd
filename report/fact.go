package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A fact is something that a story could tell.
type fact struct {
	event     *sim.Event
	at        time.Duration
	order     int
	who, what string   // who is empty for a fault
	details   []string // lines of its own that follow
	solo      bool     // it is told in full even if another node does the same
	closing   bool     // it sums up how the run ends
	times     int      // it stands for so many with the same words
	weight    int
	class     string // the more facts of a class are told, the less the next is worth
	noun      string // by which it is counted if it is left out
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

// What is counted if it is left out.
const (
	faultNoun     = "fault"
	lieNoun       = "lie"
	mishapNoun    = "disturbed message"
	operationNoun = "operation"
	electionNoun  = "election"
)

// few is the most faults, or operations, that a story takes to be all needed.
const few = 10

func newFact(e *sim.Event, what string, weight int, class string) *fact {
	return &fact{event: e, at: e.At, order: e.ID, who: e.Node, what: what, times: 1, weight: weight, class: class}
}

// facts returns all that could be told, the weightiest first.
func (f *focus) facts() []*fact {
	facts := append(f.observationFacts(), f.endingFacts()...)
	facts = f.countRepeats(slices.Concat(facts, f.messageFacts(facts), f.faultFacts()))
	facts = slices.Concat(facts, f.evidenceFacts(), f.plainFacts(), f.operationFacts())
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

// countRepeats tells once, the first time, what a node does in the same words more than twice.
func (f *focus) countRepeats(facts []*fact) []*fact {
	same := map[[2]string][]*fact{}
	for _, one := range facts {
		if key := [2]string{one.who, one.what}; one.weight != breaks {
			same[key] = append(same[key], one)
		}
	}
	return slices.DeleteFunc(facts, func(one *fact) bool {
		repeats := same[[2]string{one.who, one.what}]
		if len(repeats) <= 2 || one.weight == breaks {
			return false
		}
		if one != repeats[0] {
			return true
		}
		one.weight = slices.MaxFunc(repeats, func(a, b *fact) int { return a.weight - b.weight }).weight
		one.times = len(repeats)
		one.what += fmt.Sprintf(" (%d times, until %s)", one.times, f.clock(repeats[one.times-1].at))
		if one.class != mishapNoun && one.weight < related { // It is routine.
			one.weight -= 10
		}
		return false
	})
}

// remoteness is what a fact loses for happening long before the next culprit, or in a stall, after the faults.
func (f *focus) remoteness(at time.Duration) int {
	const most = 20
	if f.isStall() && at > f.Result.Calm {
		return min(int(5*(at-f.Result.Calm)/f.Result.Timeout), central)
	} else if f.isStall() {
		return 0
	}
	if i := slices.IndexFunc(f.culprits, func(e *sim.Event) bool { return e.At >= at }); i >= 0 {
		return min(int((f.culprits[i].At-at)/f.Result.Timeout), most)
	}
	return 0
}
