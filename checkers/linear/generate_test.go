package linear_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// shape describes the histories of busy clients on a correct store.
type shape struct {
	operations, clients, keys int
	kinds                     []linear.Kind
	values                    []string // to write; nil for unique ones, such as "17;"
	timeouts                  int      // in percent
	initial                   string
	coarse                    bool // many stamps are equal
}

var (
	registerKinds = []linear.Kind{linear.Get, linear.Put, linear.CAS}
	kvKinds       = []linear.Kind{linear.Get, linear.Get, linear.Put, linear.Append, linear.CAS}
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// generate returns a linearizable history. An operation that times out takes
// effect in time, late or never.
func (s shape) generate(r *rand.Rand) []linear.Op {
	type moment struct{ at, op int }
	history := make([]linear.Op, s.operations)
	effects := make([]moment, 0, s.operations)
	idle := make([]int, s.clients)
	for i := range history {
		client := slices.Index(idle, slices.Min(idle))
		call := idle[client] + 1 + r.IntN(300)
		effect := call + r.IntN(500)
		idle[client] = effect + r.IntN(500)
		history[i] = linear.Op{Client: client, Call: int64(call), Return: int64(idle[client])}
		if s.coarse {
			history[i].Call /= 400
			history[i].Return /= 400
		}
		s.choose(r, &history[i], pick(r, s.kinds), i)
		if r.IntN(100) < s.timeouts {
			history[i].Return = linear.Pending
			effect += r.IntN(2) * r.IntN(3000)
			if r.IntN(3) == 0 {
				continue
			}
		}
		effects = append(effects, moment{effect, i})
	}
	slices.SortStableFunc(effects, func(a, b moment) int { return cmp.Compare(a.at, b.at) })
	store, earlier := map[string]string{}, s.initial
	for _, e := range effects {
		op := &history[e.op]
		held := lookup(store, op.Key, s.initial)
		if op.Kind == linear.CAS {
			op.Expect = pick(r, []string{held, held, earlier})
		}
		if op.Kind == linear.Acquire || op.Kind == linear.Release {
			op.Kind = map[bool]linear.Kind{true: linear.Acquire, false: linear.Release}[held == ""]
		}
		*op, _ = perform(store, *op, s.initial)
		earlier = held
	}
	return history
}

func (s shape) choose(r *rand.Rand, op *linear.Op, kind linear.Kind, n int) {
	op.Kind = kind
	switch kind {
	case linear.Txn:
		op.Steps = make([]linear.Op, 1+r.IntN(3))
		for j := range op.Steps {
			s.choose(r, &op.Steps[j], pick(r, []linear.Kind{linear.Get, linear.Put}), 10*n+j)
		}
		return
	case linear.Put, linear.Append, linear.CAS:
		op.Value = strconv.Itoa(n) + ";"
		if s.values != nil {
			op.Value = pick(r, s.values)
		}
	default:
	}
	op.Key = strconv.Itoa(r.IntN(s.keys))
}

// corrupt makes one change that may or may not break a history.
func corrupt(r *rand.Rand, history []linear.Op) {
	op, other := &history[r.IntN(len(history))], pick(r, history)
	if op.Kind == linear.Txn {
		op.Steps[r.IntN(len(op.Steps))].Result = pick(r, slices.Concat(other.Steps, op.Steps)).Value
		return
	}
	value := pick(r, []string{other.Result, other.Value, other.Expect, other.Result + pick(r, history).Value, op.Value, ""})
	switch r.IntN(6) {
	case 0, 1:
		op.Result = value
	case 2:
		op.Expect, op.Result = value, value
	case 3:
		op.Call, op.Return = other.Call, other.Return
	case 4:
		op.Return = op.Call
	default:
		op.Return = linear.Pending
		op.Expect = value
	}
}

// small draws a short history of any kind, valid or broken.
func small(r *rand.Rand) (linear.Model, []linear.Op) {
	s := shape{
		operations: 1 + r.IntN(12), clients: 1 + r.IntN(4), keys: pick(r, []int{1, 1, 1, 2}),
		kinds: pick(r, [][]linear.Kind{
			registerKinds, registerKinds, kvKinds, kvKinds, kvKinds,
			{linear.Get, linear.Append}, {linear.CAS}, {linear.Acquire, linear.Release}, {linear.Txn, linear.Txn, linear.CAS},
		}),
		values: pick(r, [][]string{
			nil, nil, nil, nil, {"a", "b"}, {"", "a", "b", "ab"},
			{"1;", "2;", "3;", "1;2;", ";", "12;", "4", "4;5", "6;", "7;", "8;", "9;"},
		}),
		timeouts: pick(r, []int{0, 15, 40}),
		coarse:   r.IntN(3) == 0,
	}
	if s.kinds[0] != linear.Acquire {
		s.initial = pick(r, []string{"", "", "", "", "i;", "i", "1;"})
	}
	if s.kinds[0] == linear.Txn {
		s.keys = 3
	}
	history := s.generate(r)
	for range r.IntN(4) {
		corrupt(r, history)
	}
	r.Shuffle(len(history), func(i, j int) { history[i], history[j] = history[j], history[i] })
	return linear.Model{Initial: s.initial}, history
}
