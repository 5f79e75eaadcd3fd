package workload

import (
	"maps"
	"strconv"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/sim"
)

func returned(op Op, result string, call, ret int64) *Call {
	c := &Call{Outcome: Returned, Result: result, CallStamp: call, ReturnStamp: ret}
	c.Client, c.Op = sim.ClientID(1), op
	return c
}

// list checks a service whose state keeps the order of its writes, which makes a search as hard as it gets.
// It counts how often its model is asked anything.
func list(asked *int) Check {
	return Linearizable(porcupine.Model{
		Init: func() any { return "" },
		Step: func(state, input, output any) (bool, any) {
			*asked++
			op, got := input.(Op), output.(Output)
			return op.Do == "add" || got.Unknown || got.Result == state, state.(string) + op.Value
		},
		Equal: func(a, b any) bool {
			*asked++
			return a == b
		},
	})
}

func hardHistory() (history []*Call) {
	for n := range int64(20) {
		history = append(history, returned(Op{Do: "add", Value: strconv.FormatInt(n, 36)}, "", n, 100))
	}
	return append(history, returned(Op{Do: "read"}, "?", 200, 201))
}

func TestAHardHistoryOfAnOwnModelIsGivenUpSoon(t *testing.T) {
	asked := 0
	require.ErrorAs(t, list(&asked).Judge(hardHistory()), new(*Undecided))
	require.Less(t, asked, 2_000_000)
}

// BenchmarkHardHistory is the most that one run can cost, for a model with a map as its state and no Hash or Equal.
func BenchmarkHardHistory(b *testing.B) {
	check := Linearizable(porcupine.Model{
		Init: func() any { return map[int]string{} },
		Step: func(state, input, _ any) (bool, any) {
			next := maps.Clone(state.(map[int]string))
			next[len(next)] = input.(Op).Value
			return input.(Op).Do == "add", next
		},
	})
	for b.Loop() {
		require.ErrorAs(b, check.Judge(hardHistory()), new(*Undecided))
	}
}

func TestALongHistoryOfAnOwnModelIsDecided(t *testing.T) {
	history := make([]*Call, 200_000)
	for n := range history {
		history[n] = returned(Op{Do: "add", Value: "1 + 1"}, "2", int64(n), int64(n+5))
	}
	require.NoError(t, Adder.Check.Judge(history))
}

func TestRegistersAreKVWithOnlyGetAndPut(t *testing.T) {
	rand := sim.NewRand(1)
	for range 20 {
		require.Equal(t, "put", Registers.Draw(&Draw{Rand: &rand}).Do)
	}
	_, _, err := Registers.Encode(nil, &Op{Do: "append"})
	require.ErrorContains(t, err, `unknown operation "append"`)

	put := returned(Op{Do: "put", Key: "x", Value: "1"}, "", 1, 2)
	get := returned(Registers.Draw(&Draw{ReadOnly: true, Key: "x"}), "1", 3, 4)
	require.NoError(t, Registers.Check.Judge([]*Call{put, get}))
	get.Result = ""
	require.ErrorAs(t, Registers.Check.Judge([]*Call{put, get}), new(*Anomaly))
}

func failed(op Op, call, end int64) *Call {
	c := returned(op, "", call, end)
	c.Outcome = Failed
	c.Reason = "no room"
	return c
}

func TestAFailedOperationThatTookEffectIsBlamed(t *testing.T) {
	for verb, check := range map[string]Check{"append": KV.Check, "add": list(new(int))} {
		write := func(value string) Op { return Op{Do: verb, Value: value} }
		history := []*Call{
			failed(write("1;"), 1, 2),
			failed(write("2;"), 3, 4),
			failed(write("3;"), 5, 6),
			returned(Op{Do: "get"}, "", 7, 8),
		}
		require.NoError(t, check.Judge(history))

		var anomaly *Anomaly
		history[3].Result = "2;"
		require.ErrorAs(t, check.Judge(history), &anomaly)
		require.ElementsMatch(t, []*Call{history[1], history[3]}, anomaly.Blamed)
		require.Contains(t, anomaly.Reason, verb+` "2;" would explain it, but failed (no room)`)

		history[3].Result = "4;"
		require.ErrorAs(t, check.Judge(history), &anomaly)
		require.Equal(t, history[3:], anomaly.Blamed, "no failed operation explains that")

		history[1].Outcome = GivenUp
		history[3].Result = "2;"
		require.NoError(t, check.Judge(history))
	}
}
