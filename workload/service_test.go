package workload

import (
	"maps"
	"strconv"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/sim"
)

func returned(op Op, result string, call, ret int64) *Call {
	c := &Call{Result: result, callStamp: call, returnStamp: ret}
	c.Client, c.Op = sim.ClientID(1), op
	return c
}

// list is a service whose state keeps the order of its writes, which makes a search as hard as it gets.
// It counts how often its model is asked anything.
func list(asked *int) *Service {
	return &Service{Name: "list", Model: &porcupine.Model{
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
	}}
}

func hardHistory() (history []*Call) {
	for n := range int64(20) {
		history = append(history, returned(Op{Do: "add", Value: strconv.FormatInt(n, 36)}, "", n, 100))
	}
	return append(history, returned(Op{Do: "read"}, "?", 200, 201))
}

func TestAHardHistoryOfAnOwnModelIsGivenUpSoon(t *testing.T) {
	asked := 0
	require.Equal(t, linear.Unknown, list(&asked).Check(hardHistory()).Verdict)
	require.Less(t, asked, 2_000_000)
}

// BenchmarkHardHistory is the most that one run can cost, for a model with a map as its state and no Hash or Equal.
func BenchmarkHardHistory(b *testing.B) {
	service := &Service{Model: &porcupine.Model{
		Init: func() any { return map[int]string{} },
		Step: func(state, input, _ any) (bool, any) {
			next := maps.Clone(state.(map[int]string))
			next[len(next)] = input.(Op).Value
			return input.(Op).Do == "add", next
		},
	}}
	for b.Loop() {
		require.Equal(b, linear.Unknown, service.Check(hardHistory()).Verdict)
	}
}

func TestALongHistoryOfAnOwnModelIsDecided(t *testing.T) {
	history := make([]*Call, 200_000)
	for n := range history {
		history[n] = returned(Op{Do: "add", Value: "1 + 1"}, "2", int64(n), int64(n+5))
	}
	require.Equal(t, linear.Pass, Adder.Check(history).Verdict)
}

func TestAServiceWithoutAModelIsNotPassed(t *testing.T) {
	result := (&Service{Name: "own"}).Check(nil)
	require.Equal(t, linear.Unknown, result.Verdict)
	require.Contains(t, result.Reason, "own has no Model")
}

func TestRegistersAreKVWithOnlyGetAndPut(t *testing.T) {
	rand := sim.NewRand(1)
	for range 20 {
		require.Equal(t, "put", Registers.Draw(&Draw{Rand: &rand}).Do)
	}
	_, _, err := Registers.Encode(nil, &Op{Do: "append"})
	require.ErrorContains(t, err, `unknown operation "append"`)

	history := []*Call{returned(Op{Do: "put", Key: "x", Value: "1"}, "", 1, 2), returned(Registers.Draw(&Draw{ReadOnly: true, Key: "x"}), "1", 3, 4)}
	for _, call := range history {
		call.Command, _, err = Registers.Encode(nil, &call.Op)
		require.NoError(t, err)
	}
	require.Equal(t, linear.Pass, Registers.Check(history).Verdict)
	history[1].Result = ""
	require.Equal(t, linear.Fail, Registers.Check(history).Verdict)
}

func TestAClientsTimeoutHasALimit(t *testing.T) {
	c := Config{Clients: 1, Keys: 1, Timeout: MaxTimeout}
	require.NoError(t, c.Validate())
	c.Timeout++
	require.ErrorContains(t, c.Validate(), "at most an hour")
}
