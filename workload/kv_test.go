package workload_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/workload"
)

func TestKVIsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine, model := workload.KV.New(), map[string]string{}
		word := rapid.SampledFrom([]string{"", "a", "b", "ab"})
		var results [][]byte
		var wanted []string
		for range rapid.IntRange(1, 40).Draw(t, "operations") {
			op := workload.Op{Do: rapid.SampledFrom([]string{"get", "put", "append", "cas"}).Draw(t, "do"), Key: word.Draw(t, "key")}
			want := ""
			switch op.Do {
			case "get":
				want = model[op.Key]
			case "put":
				op.Value = word.Draw(t, "value")
				model[op.Key] = op.Value
			case "append":
				op.Value = word.Draw(t, "value")
				model[op.Key] += op.Value
			case "cas":
				want = model[op.Key]
				op.Expect = word.Draw(t, "expect")
				op.Value = word.Draw(t, "value")
				if want == op.Expect {
					model[op.Key] = op.Value
				}
			}
			command, readOnly, err := workload.KV.Encode(nil, &op)
			require.NoError(t, err)
			require.Equal(t, op.Do == "get", readOnly)
			results, wanted = append(results, machine.Apply(command)), append(wanted, want)
			if rapid.Bool().Draw(t, "snapshot") {
				restored := workload.KV.New()
				require.NoError(t, restored.Restore(machine.Snapshot()))
				require.Equal(t, machine.Digest(), restored.Digest())
				machine = restored
			}
		}
		for i, result := range results { // Only now, so that a result which a later write changed is caught.
			require.Equal(t, wanted[i], string(result))
		}
	})
}

func TestKVSurvivesAnyBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, machine := rapid.SliceOf(rapid.ByteRange(0, 6)).Draw(t, "data"), workload.KV.New()
		machine.Query(data)
		require.Zero(t, machine.Digest())
		machine.Apply(data)
		if before := machine.Digest(); machine.Restore(data) != nil {
			require.Equal(t, before, machine.Digest())
		}
	})
}

func TestAdder(t *testing.T) {
	command, _, err := workload.Adder.Encode(nil, &workload.Op{Do: "add", Value: "1 + 1"})
	require.NoError(t, err)
	require.Equal(t, "2", string(workload.Adder.New().Apply(command)))
	_, _, err = workload.Adder.Encode(nil, &workload.Op{Do: "add", Value: "one"})
	require.Error(t, err)
}
