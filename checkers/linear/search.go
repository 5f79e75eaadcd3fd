package linear

import (
	"cmp"
	"slices"

	"github.com/anishathalye/porcupine"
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

// span is an operation as the search sees it.
type span struct {
	op        int // for machine.step
	call, ret int64
	optional  bool // it may also never take effect
	readOnly  bool // it changes no state that is fully known
	class     int  // if not 0, shared by pending operations that do the same
}

// outcome is the end of one search.
type outcome struct {
	verdict Verdict
	steps   int
	// frontier is the earliest return that no order tried has got past.
	frontier int64
}

// search runs porcupine under a model that wraps a machine, counts steps and
// refuses those that no linearization needs. If there is a linearization, then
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
	deadlines []int64 // the returns of optional spans that have one, sorted
	elder     []int   // for each span, the previous one of its class, or none
	done      []bool  // the spans on the way to at
	at        *point[S]
	furthest  int // the highest point.due so far
	steps     int
	budget    int
	spare     []point[S]
}

// point is porcupine's state: the end of a partial linearization.
type point[S any] struct {
	state    S
	parent   *point[S]
	lastCall int64 // the latest call on the way here
	span     int32 // that led here
	depth    int32
	due      int32 // the first of search.required that is not done
	open     int32 // the first span that is required and not done
	forced   int32 // a read that must come next, or none
	tryout   bool  // span is optional, so the next one has to need it
	visited  bool
}

// run searches for a linearization of spans, which are sorted by call, from start.
func (m *machine[S]) run(spans []span, start S, budget int) outcome {
	s := &search[S]{machine: m, spans: spans, budget: budget, elder: make([]int, len(spans)), done: make([]bool, len(spans))}
	history := make([]porcupine.Operation, len(spans))
	youngest := map[int]int{}
	for i, sp := range spans {
		history[i] = porcupine.Operation{Input: i, Call: sp.call, Return: Pending}
		s.elder[i] = none
		switch {
		case !sp.optional:
			history[i].Return = sp.ret
			s.required = append(s.required, i)
		case sp.ret != Pending:
			s.deadlines = append(s.deadlines, sp.ret)
		case sp.class != 0:
			s.elder[i] = youngest[sp.class] - 1
			youngest[sp.class] = i + 1
		}
	}
	if len(s.required) == 0 {
		return outcome{}
	}
	slices.Sort(s.deadlines)
	slices.SortFunc(s.required, func(a, b int) int { return cmp.Compare(spans[a].ret, spans[b].ret) })

	root := &point[S]{state: start, lastCall: spans[0].call}
	s.at = root
	s.visit(root)
	porcupine.CheckOperations(porcupine.Model{
		Init:  func() any { return root },
		Step:  func(from, i, _ any) (bool, any) { return s.try(from.(*point[S]), i.(int)) },
		Equal: func(a, b any) bool { return s.same(a.(*point[S]), b.(*point[S])) },
		Hash:  func(p any) uint64 { return m.hash(p.(*point[S]).state) },
	}, history)

	// To porcupine a search cut short has failed, so the verdict comes from how far it got.
	if s.furthest == len(s.required) {
		return outcome{verdict: Pass, steps: s.steps}
	}
	result := outcome{verdict: Fail, steps: s.steps, frontier: spans[s.required[s.furthest]].ret}
	if s.steps > budget {
		result.verdict = Unknown
	}
	return result
}

func (s *search[S]) same(a, b *point[S]) bool {
	return a.tryout == b.tryout && s.equal(a.state, b.state) && (!a.tryout || s.equal(a.parent.state, b.parent.state))
}

// try takes span i from p, if the machine and the rules allow it.
func (s *search[S]) try(p *point[S], i int) (bool, any) {
	if s.furthest == len(s.required) {
		return true, p // linearized: the optional spans left over drain without effect
	}
	if s.steps++; s.steps > s.budget {
		return false, nil
	}
	if p != s.at {
		s.moveTo(p)
	}
	sp := &s.spans[i]
	if p.forced != none && int(p.forced) != i || sp.ret < p.lastCall || s.elder[i] != none && !s.done[s.elder[i]] {
		return false, nil
	}
	state, ok := s.step(p.state, sp.op)
	if !ok || sp.optional && s.equal(state, p.state) {
		return false, nil
	}
	if p.tryout {
		if without, ok := s.step(p.parent.state, sp.op); ok && s.equal(without, state) {
			return false, nil
		}
	}

	// porcupine keeps a bit for each span, and a cache entry, for every point.
	const entryWords = 24
	s.steps += len(s.spans)/64 + entryWords + s.weight
	if len(s.spare) == 0 {
		s.spare = make([]point[S], 64)
	}
	next := &s.spare[0]
	s.spare = s.spare[1:]
	*next = point[S]{
		state: state, parent: p, lastCall: max(p.lastCall, sp.call),
		span: int32(i), depth: p.depth + 1, due: p.due, open: p.open, tryout: sp.optional,
	}
	for int(next.due) < len(s.required) && (s.required[next.due] == i || s.done[s.required[next.due]]) {
		next.due++
	}
	s.furthest = max(s.furthest, int(next.due))
	return true, next
}

// moveTo makes s.done describe p. In a depth-first search p is close by.
func (s *search[S]) moveTo(p *point[S]) {
	for s.at != p && s.at.depth >= p.depth {
		s.done[s.at.span] = false
		s.at = s.at.parent
	}
	if s.at != p {
		s.moveTo(p.parent)
		s.done[p.span] = true
		s.at = p
		if !p.visited {
			s.visit(p)
		}
	}
}

// visit looks for a read that can be taken from p at no loss: one that every
// span still to come may follow.
func (s *search[S]) visit(p *point[S]) {
	p.visited, p.forced = true, none
	for s.done[p.open] || s.spans[p.open].optional {
		p.open++
	}
	limit := s.spans[s.required[p.due]].ret
	if i, _ := slices.BinarySearch(s.deadlines, p.lastCall); i < len(s.deadlines) {
		limit = min(limit, s.deadlines[i])
	}
	for i := int(p.open); i < len(s.spans) && s.spans[i].call <= limit; i++ {
		s.steps++
		if sp := &s.spans[i]; sp.readOnly && !sp.optional && !s.done[i] {
			if state, ok := s.step(p.state, sp.op); ok && s.equal(state, p.state) {
				p.forced = int32(i)
				return
			}
		}
	}
}
