package linear_test

import (
	"cmp"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// TestMain seeds rapid; the command line can still override both settings.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// cases spreads rapid's draws, which favour small numbers, over all histories.
var cases = rapid.Custom(func(t *rapid.T) *rand.Rand {
	var seed [32]byte
	copy(seed[:], rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "seed"))
	return rand.New(rand.NewChaCha8(seed))
})

func TestEveryRouteAgreesWithPorcupine(t *testing.T) {
	reached := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		r := cases.Draw(t, "case")
		m, history := small(r)
		plain := wholeStore(m, sameValues)
		want := oracle(plain, history)
		for _, route := range []struct {
			name   string
			result linear.Result
		}{
			{"Check", linear.Check(m, history, 0)},
			{"zones", linear.ByZones(m, history)},
			{"search", linear.BySearch(m, history)},
			{"porcupine", linear.ByPorcupine(m, history)},
			{"CheckModel", linear.CheckModel(plain, operations(history), 0)},
			{"short budget", linear.Check(m, history, 1+r.IntN(100))},
		} {
			got := route.result
			reached[route.name+" "+got.Verdict.String()]++
			if got.Verdict == linear.Unknown && (route.name == "zones" || route.name == "short budget") {
				continue
			}
			require.Equal(t, want, got.Verdict, "%s on %#v, %#v", route.name, m, history)
			if want == linear.Fail {
				require.NotContains(t, got.Reason, "%!")
				for _, others := range []int{0, 50} {
					require.Equal(t, linear.Fail, oracle(plain, sample(r, history, got.Witness, others)),
						"%s: witness %v with %d%% of the rest of %#v, %#v", route.name, got.Witness, others, m, history)
				}
			}
		}
		terse := wholeStore(m, sameSuccess)
		require.Equal(t, oracle(terse, history), linear.CheckModel(terse, operations(history), 0).Verdict)
	})
	t.Log(reached)
	for _, outcome := range []string{"zones pass", "zones fail", "zones unknown", "search pass", "search fail", "short budget unknown"} {
		require.Positive(t, reached[outcome], outcome)
	}
}

// sample returns the witness and about percent of the other operations.
func sample(r *rand.Rand, history []linear.Op, witness []int, percent int) []linear.Op {
	var ops []linear.Op
	for i, op := range history {
		if slices.Contains(witness, i) || r.IntN(100) < percent {
			ops = append(ops, op)
		}
	}
	return ops
}

// The zone test and the search share no reasoning, so each can judge the other
// on histories too long for plain porcupine.
func TestRoutesAgreeOnLongerHistories(t *testing.T) {
	for seed := range uint64(150) {
		r := seeded(seed)
		history := shape{operations: 100 + r.IntN(200), clients: 2 + r.IntN(4), keys: 1, kinds: kvKinds, timeouts: 10}.generate(r)
		require.Equal(t, linear.Pass, linear.ByZones(linear.KV, history).Verdict, "seed %d", seed)
		corrupt(r, history)
		require.Equal(t, linear.ByZones(linear.KV, history).Verdict, linear.BySearch(linear.KV, history).Verdict, "seed %d", seed)
	}
}

// The property above is only as strong as its histories. These shortcuts are
// tempting and wrong, and the histories must show that.
func TestHistoriesExposeWrongShortcuts(t *testing.T) {
	without := func(history []linear.Op, drop func(linear.Op) bool) []linear.Op {
		return slices.DeleteFunc(slices.Clone(history), drop)
	}
	for _, shortcut := range []struct {
		name    string
		agree   agreement
		rewrite func([]linear.Op) []linear.Op
		cut     *cutter
	}{
		{name: "CAS as a read and a write", agree: sameValues, rewrite: splitCAS},
		{name: "ignoring a CAS that returns false", agree: sameSuccess, rewrite: func(h []linear.Op) []linear.Op {
			return without(h, func(op linear.Op) bool {
				return op.Kind == linear.CAS && op.Return != linear.Pending && op.Result != op.Expect
			})
		}},
		{name: "dropping unseen writes beside a CAS that returns false", agree: sameSuccess, rewrite: func(h []linear.Op) []linear.Op {
			plain := !slices.ContainsFunc(h, func(op linear.Op) bool { return op.Kind == linear.Append || op.Kind == linear.Txn })
			return without(h, func(w linear.Op) bool {
				return plain && w.Kind == linear.Put && w.Return == linear.Pending && !slices.ContainsFunc(h, func(op linear.Op) bool {
					return op.Kind == linear.Get && op.Result == w.Value || op.Kind == linear.CAS && op.Expect == w.Value
				})
			})
		}},
		{name: "dropping pending operations", agree: sameValues, rewrite: func(h []linear.Op) []linear.Op {
			return without(h, func(op linear.Op) bool { return op.Return == linear.Pending })
		}},
		{name: "cutting at equal stamps", agree: sameValues, cut: &cutter{atEqualStamps: true}},
		{name: "carrying one state across a cut", agree: sameValues, cut: &cutter{oneState: true}},
	} {
		t.Run(shortcut.name, func(t *testing.T) {
			for seed := range uint64(3000) {
				m, history := small(seeded(seed))
				model := wholeStore(m, shortcut.agree)
				want := oracle(model, history)
				if shortcut.cut == nil && oracle(model, shortcut.rewrite(history)) != want {
					return
				}
				if shortcut.cut != nil && len(history) <= 6 && shortcut.cut.check(m, history) != want {
					require.Equal(t, want, cutter{}.check(m, history), "cutting is right without the shortcut")
					return
				}
			}
			t.Fatal("no history tells the shortcut from the oracle")
		})
	}
}

func splitCAS(history []linear.Op) []linear.Op {
	var split []linear.Op
	for _, op := range history {
		if op.Kind == linear.CAS && op.Return != linear.Pending && op.Result == op.Expect {
			op.Kind = linear.Get
			split = append(split, op)
			op.Kind = linear.Put
		}
		split = append(split, op)
	}
	return split
}

// cutter checks a history piece by piece, cutting where no operation is open.
type cutter struct{ atEqualStamps, oneState bool }

func (c cutter) check(m linear.Model, history []linear.Op) linear.Verdict {
	rest := slices.SortedFunc(slices.Values(history), func(a, b linear.Op) int { return cmp.Compare(a.Call, b.Call) })
	states := []store{{}}
	for len(rest) > 0 {
		n := 1
		for end := rest[0].Return; n < len(rest) && (rest[n].Call < end || rest[n].Call == end && !c.atEqualStamps); n++ {
			end = max(end, rest[n].Return)
		}
		var next []store
		for _, s := range states {
			next = append(next, endStates(m, s, rest[:n])...)
		}
		states = next
		rest = rest[n:]
		if len(states) == 0 {
			return linear.Fail
		}
		if c.oneState {
			states = states[:1]
		}
	}
	return linear.Pass
}

// endStates tries every order of ops.
func endStates(m linear.Model, s store, ops []linear.Op) []store {
	if len(ops) == 0 {
		return []store{s}
	}
	var states []store
	for i, op := range ops {
		if slices.ContainsFunc(ops, func(other linear.Op) bool { return other.Return < op.Call }) {
			continue
		}
		next := maps.Clone(s)
		if done, possible := perform(next, op, m.Initial); op.Return == linear.Pending || possible && sameValues(done, op) {
			states = append(states, endStates(m, next, slices.Concat(ops[:i], ops[i+1:]))...)
		}
	}
	return states
}
