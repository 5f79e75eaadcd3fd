package linear_test

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

type store = map[string]string

func lookup(s store, key, initial string) string {
	if value, ok := s[key]; ok {
		return value
	}
	return initial
}

// transition is the specification of one key. It shares no code with the checker.
func transition(held string, op *linear.Op) (next string, possible bool) {
	switch {
	case op.Kind == linear.Put, op.Kind == linear.CAS && held == op.Expect:
		return op.Value, true
	case op.Kind == linear.Append:
		return held + op.Value, true
	case op.Kind == linear.Acquire:
		return "locked", held == ""
	case op.Kind == linear.Release:
		return "", held == "locked"
	default:
		return held, true
	}
}

// perform applies op to s and returns it with the results that a correct store gives.
func perform(s store, op linear.Op, initial string) (done linear.Op, possible bool) {
	if op.Kind == linear.Txn {
		op.Steps = slices.Clone(op.Steps)
		for i := range op.Steps {
			op.Steps[i], _ = perform(s, op.Steps[i], initial)
		}
		return op, true
	}
	held := lookup(s, op.Key, initial)
	if op.Kind == linear.Get || op.Kind == linear.CAS {
		op.Result = held
	}
	next, possible := transition(held, &op)
	if possible {
		s[op.Key] = next
	}
	return op, possible
}

// agreement says whether two results of an operation look the same to its client.
type agreement func(a, b linear.Op) bool

func sameValues(a, b linear.Op) bool {
	return (a.Result == b.Result || a.Kind != linear.Get && a.Kind != linear.CAS) && slices.EqualFunc(a.Steps, b.Steps, sameValues)
}

// sameSuccess is the agreement of a store whose CAS returns only true or false.
func sameSuccess(a, b linear.Op) bool {
	if a.Kind == linear.CAS {
		return (a.Result == a.Expect) == (b.Result == b.Expect)
	}
	return sameValues(a, b)
}

// wholeStore is a plain model of all keys at once.
func wholeStore(m linear.Model, agree agreement) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return store{} },
		Step: func(state, input, _ any) (bool, any) {
			next, op := maps.Clone(state.(store)), input.(*linear.Op)
			done, possible := perform(next, *op, m.Initial)
			return op.Return == linear.Pending || possible && agree(done, *op), next
		},
		Equal: func(a, b any) bool { return maps.Equal(a.(store), b.(store)) },
		Hash: func(state any) (h uint64) {
			for _, value := range state.(store) {
				h += maphash.String(hashSeed, value)
			}
			return h
		},
	}
}

var hashSeed = maphash.MakeSeed()

// oneKey is the quickest plain model of a single key.
func oneKey(m linear.Model) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return m.Initial },
		Step: func(state, input, _ any) (bool, any) {
			held, op := state.(string), input.(*linear.Op)
			if (op.Kind == linear.Get || op.Kind == linear.CAS) && op.Return != linear.Pending && op.Result != held {
				return false, nil
			}
			if next, _ := transition(held, op); next != held {
				return true, next
			}
			return true, state
		},
		Hash: func(state any) uint64 { return maphash.String(hashSeed, state.(string)) },
	}
}

func operations(history []linear.Op) []porcupine.Operation {
	ops := make([]porcupine.Operation, len(history))
	for i, op := range history {
		ops[i] = porcupine.Operation{ClientId: op.Client, Input: &history[i], Call: op.Call, Return: op.Return}
	}
	return ops
}

// oracle is plain porcupine.
func oracle(m porcupine.Model, history []linear.Op) linear.Verdict {
	if porcupine.CheckOperations(m, operations(history)) {
		return linear.Pass
	}
	return linear.Fail
}
