package linear

import (
	"cmp"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/internal/base/mix"
)

// machine is a deterministic sequential specification with states of type S.
type machine[S any] struct {
	initial S
	// anything, if set, is a state from which every step of any state is possible.
	anything *S
	step     func(state S, op int) (S, bool)
	equal    func(a, b S) bool
	hash     func(S) uint64
	weight   int // words of memory in a state
}

func sortByCall(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.call, b.call), a.op-b.op) })
}

// havoc is an operation that leads to machine.anything.
const havoc = -1

func (m *machine[S]) apply(state S, op int) (S, bool) {
	if op == havoc {
		return *m.anything, true
	}
	return m.step(state, op)
}

// span is an operation as the search sees it.
type span struct {
	op        int // for machine.step, or havoc
	call, ret int64
	optional  bool // it may also never take effect
	readOnly  bool // it changes no state that is fully known
	class     int  // if not 0, shared by pending operations that do the same
}

// outcome is the end of one search.
type outcome struct {
	verdict Verdict
	steps   int
	// frontier is the first of search.required that no order tried has got past.
	frontier int
}

// search holds the rules by which a linearization is built, and counts its steps.
// They refuse steps that no linearization needs. If there is a linearization, then
// among those with the fewest optional operations is one in which
//
//   - each optional operation changes the state;
//   - the operation after it would have failed or ended otherwise without it;
//   - pending operations that do the same come in the order of their calls; and
//   - a read comes as soon as real time and the state allow it.
//
// Breaking the first two would let an optional operation be deleted, and the
// others only reorder. So refusing everything else keeps the verdict.
type search[S any] struct {
	*machine[S]
	spans     []span  // by call
	required  []int   // spans, by return
	optional  []int   // spans, by call; of a class only the first
	deadlines []int64 // the returns of optional spans that have one, sorted
	younger   []int   // for each span, the next one of its class, or none
	eldest    []int   // for each class, its first span that is not done, or none
	done      []bool  // the spans on the way to at
	root      point[S]
	at        *point[S]
	furthest  int // the highest point.due so far
	steps     int
	path      []point[S] // of a walk
	deadEnds  []uint64   // if any, hashes of points that a walk has entered
}

// point is the end of a partial linearization.
type point[S any] struct {
	state     S
	parent    *point[S]
	lastCall  int64  // the latest call on the way here
	taken     uint64 // a hash of the spans on the way here
	span      int32  // that led here
	depth     int32
	due       int32 // the first of search.required that is not done
	open      int32 // the first span that is required and not done
	forced    int32 // a read that must come next, or none
	cursor    int32 // how far a walk has got through the choices here
	tentative bool  // span is optional, so the next one has to need it
	visited   bool
}

// pose sets the problem: to linearize spans, which are sorted by call, from start.
// At least one of them is required.
func (s *search[S]) pose(spans []span, start S) {
	s.spans = spans
	s.root = point[S]{state: start, lastCall: spans[0].call}
	s.required = s.required[:0]
	s.optional = s.optional[:0]
	s.deadlines = s.deadlines[:0]
	s.eldest = s.eldest[:0]
	s.younger = slices.Grow(s.younger[:0], len(spans))[:len(spans)]
	s.done = slices.Grow(s.done[:0], len(spans))[:len(spans)]
	clear(s.done)
	s.at = &s.root
	for i, sp := range slices.Backward(spans) {
		for len(s.eldest) <= sp.class {
			s.eldest = append(s.eldest, none)
		}
		s.younger[i] = s.eldest[sp.class]
		s.eldest[sp.class] = i
	}
	for i, sp := range spans {
		switch {
		case !sp.optional:
			s.required = append(s.required, i)
		case sp.ret != Pending:
			s.optional = append(s.optional, i)
			s.deadlines = append(s.deadlines, sp.ret)
		case sp.class == 0 || s.eldest[sp.class] == i:
			s.optional = append(s.optional, i)
		}
	}
	slices.Sort(s.deadlines)
	slices.SortFunc(s.required, func(a, b int) int { return cmp.Or(cmp.Compare(spans[a].ret, spans[b].ret), a-b) })
}

func (s *search[S]) restart() {
	s.moveTo(&s.root)
	s.furthest = 0
	s.steps = 0
	s.visit(s.at)
}

func (s *search[S]) linearized() bool { return s.furthest == len(s.required) }

// outcome is Fail only if every order has been tried.
func (s *search[S]) outcome(exhaustive bool) outcome {
	if s.linearized() {
		return outcome{verdict: Pass, steps: s.steps}
	}
	result := outcome{verdict: Unknown, steps: s.steps, frontier: s.furthest}
	if exhaustive {
		result.verdict = Fail
	}
	return result
}

// walk searches depth first, in linear memory, and gives up after patience steps
// without getting further. It knows dead ends by their hashes at most, so once it
// has avoided one it can still find a linearization, but no longer rule one out.
func (s *search[S]) walk(patience, budget int) outcome {
	s.restart()
	s.path = slices.Grow(s.path[:0], len(s.spans))[:len(s.spans)]
	s.root.cursor = 0
	exhaustive := true
	limit := min(patience, budget)
	p := &s.root
	for p != nil {
		if s.linearized() || s.steps >= limit {
			return s.outcome(false)
		}
		s.moveTo(p)
		i := s.choice(p)
		if i == none {
			p = p.parent
			continue
		}
		reached := s.furthest
		next := &s.path[p.depth]
		if !s.take(p, i, next) {
			continue
		}
		s.steps += s.weight
		if s.metBefore(next) {
			exhaustive = false
		} else {
			p = next
		}
		if s.furthest > reached {
			limit = min(s.steps+patience, budget)
		}
	}
	return s.outcome(exhaustive)
}

// metBefore notes p in s.deadEnds and reports whether its hash was there.
func (s *search[S]) metBefore(p *point[S]) bool {
	if s.deadEnds == nil || p.tentative {
		return false
	}
	hash := p.taken ^ mix.Scramble(s.hash(p.state))
	slot := &s.deadEnds[hash&uint64(len(s.deadEnds)-1)]
	met := *slot == hash
	*slot = hash
	return met
}

// choice returns the next span to try from p, or none. Optional spans come last,
// which saves them for when they are needed.
func (s *search[S]) choice(p *point[S]) int {
	if p.forced != none {
		p.cursor++
		if p.cursor > 1 {
			return none
		}
		return int(p.forced)
	}
	limit := s.spans[s.required[p.due]].ret
	for p.cursor >= 0 {
		i := int(p.open + p.cursor)
		if i == len(s.spans) || s.spans[i].call > limit {
			p.cursor = -1 // from here on it counts optional spans, downwards
			break
		}
		p.cursor++
		if !s.done[i] && !s.spans[i].optional {
			return i
		}
	}
	for n := int(-1 - p.cursor); n < len(s.optional) && s.spans[s.optional[n]].call <= limit; n++ {
		i := s.optional[n]
		if class := s.spans[i].class; class != 0 {
			i = s.eldest[class]
		}
		p.cursor--
		if i != none && !s.done[i] && s.spans[i].call <= limit {
			return i
		}
		s.steps++
	}
	return none
}

// porcupine searches with porcupine, whose cache of dead ends makes it thorough.
// Its model is the rules, and its states are points.
func (s *search[S]) porcupine(budget int) outcome {
	s.restart()
	history := make([]porcupine.Operation, len(s.spans))
	for i, sp := range s.spans {
		history[i] = porcupine.Operation{Input: i, Call: sp.call, Return: sp.ret}
		if sp.optional {
			history[i].Return = Pending
		}
	}
	next := new(point[S])
	porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return &s.root },
		Step: func(state, i, _ any) (bool, any) {
			if s.linearized() || s.steps > budget {
				return false, nil
			}
			p := state.(*point[S])
			s.moveTo(p)
			if !s.take(p, i.(int), next) {
				return false, nil
			}
			s.steps += s.kept()
			taken := next
			next = new(point[S])
			return true, taken
		},
		Equal: func(a, b any) bool {
			s.steps++ // Without a hash, each new state is compared with all that the same spans have led to.
			return s.same(a.(*point[S]), b.(*point[S]))
		},
		Hash: func(p any) uint64 { return s.hash(p.(*point[S]).state) },
	}, history)
	// Refusing every step is how the search is ended, so porcupine's own verdict means nothing.
	return s.outcome(s.steps <= budget)
}

// kept is the words that porcupine keeps for a point: a bit for each span, and a cache entry.
func (s *search[S]) kept() int { return len(s.spans)/bitsInWord + cacheEntryWords + s.weight }

const (
	bitsInWord      = 64
	cacheEntryWords = 32
)

func (s *search[S]) same(a, b *point[S]) bool {
	return a.tentative == b.tentative && s.equal(a.state, b.state) && (!a.tentative || s.equal(a.parent.state, b.parent.state))
}

// take makes next the point after span i from p, if the machine and the rules allow it.
func (s *search[S]) take(p *point[S], i int, next *point[S]) bool {
	s.steps++
	sp := &s.spans[i]
	skipsRead := p.forced != none && int(p.forced) != i
	tooLate := sp.ret < p.lastCall
	outOfTurn := sp.class != 0 && s.eldest[sp.class] != i
	if skipsRead || tooLate || outOfTurn {
		return false
	}
	state, ok := s.apply(p.state, sp.op)
	if !ok || sp.optional && s.equal(state, p.state) {
		return false
	}
	if p.tentative {
		without, ok := s.apply(p.parent.state, sp.op)
		if ok && s.equal(without, state) {
			return false
		}
	}
	*next = point[S]{
		state:     state,
		parent:    p,
		lastCall:  max(p.lastCall, sp.call),
		taken:     p.taken ^ mix.Scramble(uint64(i)+1),
		span:      int32(i),
		depth:     p.depth + 1,
		due:       p.due,
		open:      p.open,
		tentative: sp.optional,
	}
	for int(next.due) < len(s.required) && (s.required[next.due] == i || s.done[s.required[next.due]]) {
		next.due++
	}
	s.furthest = max(s.furthest, int(next.due))
	return true
}

// moveTo makes s.done and s.eldest describe p. In a depth-first search p is close by.
func (s *search[S]) moveTo(p *point[S]) {
	for s.at != p && s.at.depth >= p.depth {
		s.done[s.at.span] = false
		s.eldest[s.spans[s.at.span].class] = int(s.at.span)
		s.at = s.at.parent
	}
	if s.at != p {
		s.moveTo(p.parent)
		s.done[p.span] = true
		s.eldest[s.spans[p.span].class] = s.younger[p.span]
		s.at = p
		if !p.visited {
			s.visit(p)
		}
	}
}

// visit looks for a read that can be taken from p at no loss: one that every
// span still to come may follow.
func (s *search[S]) visit(p *point[S]) {
	p.visited = true
	p.forced = none
	for s.done[p.open] || s.spans[p.open].optional {
		p.open++
	}
	limit := s.spans[s.required[p.due]].ret
	soonest, _ := slices.BinarySearch(s.deadlines, p.lastCall)
	if soonest < len(s.deadlines) {
		limit = min(limit, s.deadlines[soonest])
	}
	for i := int(p.open); i < len(s.spans) && s.spans[i].call <= limit; i++ {
		s.steps++
		sp := &s.spans[i]
		if !sp.readOnly || sp.optional || s.done[i] {
			continue
		}
		state, ok := s.apply(p.state, sp.op)
		if ok && s.equal(state, p.state) {
			p.forced = int32(i)
			return
		}
	}
}
