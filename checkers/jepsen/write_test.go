package jepsen_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"olympos.io/encoding/edn"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

// arbitrary draws operations in the order of their calls. They overlap within a client, and stamps repeat.
func arbitrary(r *rand.Rand) []linear.Op {
	text := func() string { return []string{"", "", "a", "nil", "\"\\\n\x00</é\u2028😀;"}[r.IntN(5)] }
	history := make([]linear.Op, 1+r.IntN(5))
	now := int64(0)
	for i := range history {
		now += r.Int64N(3)
		op := linear.Op{Client: r.IntN(2), Kind: linear.Kind(r.IntN(4)), Key: text(), Call: now, Return: now + r.Int64N(4)}
		if r.IntN(4) == 0 {
			op.Return = linear.Pending
		} else if op.Kind == linear.Get || op.Kind == linear.CAS {
			op.Result = text()
		}
		if op.Kind != linear.Get {
			op.Value = text()
		}
		if op.Kind == linear.CAS {
			op.Expect = text()
		}
		history[i] = op
	}
	return history
}

func TestWrittenHistoryReadsBackTheSame(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		history := arbitrary(r)
		for format, unmarshal := range map[jepsen.Format]func([]byte, any) error{jepsen.JSON: json.Unmarshal, jepsen.EDN: edn.Unmarshal} {
			var file bytes.Buffer
			require.NoError(t, jepsen.Write(&file, history, format))
			for line := range bytes.Lines(file.Bytes()) {
				require.NoError(t, unmarshal(line, new(any)), "another reader takes %s", line)
			}
			h, err := jepsen.Read(&file, "f", model(t, "kv"))
			require.NoError(t, err)
			require.Len(t, h.Ops, len(history))
			for i, got := range h.Ops {
				for j := range history {
					require.Equal(t, history[i].Return < history[j].Call, got.Return < h.Ops[j].Call, "order in real time")
				}
				got.Client, got.Call, got.Return = history[i].Client, history[i].Call, history[i].Return
				require.Equal(t, history[i], got)
			}
			require.Equal(t, linear.Check(linear.KV, history, 0).Verdict, linear.Check(h.Model, h.Ops, 0).Verdict)
		}
	}
}

func TestWriteRefusesWhatWouldNotReadBack(t *testing.T) {
	var file bytes.Buffer
	require.ErrorContains(t, jepsen.Write(&file, []linear.Op{{}, {Kind: linear.Acquire}}, jepsen.JSON), "no such operation")
	require.ErrorContains(t, jepsen.Write(&file, []linear.Op{{}, {Result: "\xff"}}, jepsen.EDN), "only UTF-8")
	require.Zero(t, file.Len())
}

func TestFormatOf(t *testing.T) {
	for name, want := range map[string]jepsen.Format{"a.jsonl": jepsen.JSON, "a.json": jepsen.JSON, "b.json/A.EDN": jepsen.EDN} {
		got, err := jepsen.FormatOf(name)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := jepsen.FormatOf("history.txt")
	require.ErrorContains(t, err, ".jsonl, .json or .edn")
}
