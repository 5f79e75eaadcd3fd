package linear_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/base/cputime"
)

// timed runs f as a benchmark and returns its CPU time for one call.
func timed(b *testing.B, name string, peer time.Duration, f func(b *testing.B)) (each time.Duration) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		start := cputime.Used()
		for b.Loop() {
			f(b)
		}
		each = (cputime.Used() - start) / time.Duration(b.N)
		b.ReportMetric(float64(each)/1e6, "cpu-ms/op")
		if peer > 0 {
			b.ReportMetric(float64(peer)/float64(each), "times-porcupine")
		}
	})
	return each
}

func expect(b *testing.B, want, got linear.Verdict) {
	b.Helper()
	if got != want {
		b.Fatalf("verdict %s, want %s", got, want)
	}
}

// beside times plain porcupine and then Check on the same histories of one key.
func beside(b *testing.B, m linear.Model, histories ...[]linear.Op) {
	b.Helper()
	inputs, valid := make([][]porcupine.Operation, len(histories)), make([]bool, len(histories))
	for i, history := range histories {
		inputs[i] = operations(slices.DeleteFunc(slices.Clone(history), func(op linear.Op) bool {
			return op.Kind == linear.Get && op.Return == linear.Pending
		}))
		valid[i] = porcupine.CheckOperations(oneKey(m), inputs[i])
	}
	peer := timed(b, "porcupine", 0, func(*testing.B) {
		for _, input := range inputs {
			porcupine.CheckOperations(oneKey(m), input)
		}
	})
	timed(b, "linear", peer, func(b *testing.B) {
		for i, history := range histories {
			expect(b, map[bool]linear.Verdict{true: linear.Pass, false: linear.Fail}[valid[i]], linear.Check(m, history, 0).Verdict)
		}
	})
}

func BenchmarkUnique10000(b *testing.B) {
	beside(b, linear.KV, shape{operations: 10_000, clients: 5, keys: 1, kinds: registerKinds}.generate(seeded(1)))
}

func BenchmarkEtcdLogs(b *testing.B) {
	dir, err := exec.CommandContext(b.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine").Output()
	require.NoError(b, err)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "test_data", "jepsen", "*.log"))
	require.NoError(b, err)
	var m linear.Model
	var histories [][]linear.Op
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(b, err)
		if len(data) > 0 {
			h := read(b, data, "cas-register")
			m, histories = h.Model, append(histories, h.Ops)
		}
	}
	require.Equal(b, 102, len(histories))
	beside(b, m, histories...)
}

func read(b *testing.B, data []byte, model string) *jepsen.History {
	b.Helper()
	m, err := jepsen.ModelNamed(model)
	require.NoError(b, err)
	h, err := jepsen.Read(bytes.NewReader(data), "history", m)
	require.NoError(b, err)
	return h
}

// staleRead makes a late get return what an early one did.
func staleRead(history []linear.Op) []linear.Op {
	history = slices.Clone(history)
	read := func(from int) *linear.Op {
		return &history[from+slices.IndexFunc(history[from:], func(op linear.Op) bool {
			return op.Kind == linear.Get && op.Return != linear.Pending
		})]
	}
	read(len(history) * 9 / 10).Result = read(len(history) * 8 / 10).Result
	return history
}

func BenchmarkMillion(b *testing.B) {
	valid := shape{operations: 1_000_000, clients: 50, keys: 1, kinds: kvKinds, timeouts: 10}.generate(seeded(1))
	for want, history := range [][]linear.Op{linear.Pass: valid, linear.Fail: staleRead(valid)} {
		timed(b, linear.Verdict(want).String(), 0, func(b *testing.B) {
			// Two collections empty the pool, so that B/op is all the memory that a check needs.
			runtime.GC()
			runtime.GC()
			expect(b, linear.Verdict(want), linear.Check(linear.KV, history, 0).Verdict)
		})
	}
	var file bytes.Buffer
	require.NoError(b, jepsen.Write(&file, valid, jepsen.JSON))
	timed(b, "from JSON lines", 0, func(b *testing.B) {
		h := read(b, file.Bytes(), "kv")
		expect(b, linear.Pass, linear.Check(h.Model, h.Ops, 0).Verdict)
	})
}

// BenchmarkSmall is the check that ends every simulated run.
func BenchmarkSmall(b *testing.B) {
	for _, n := range []int{5, 30, 100} {
		history := shape{operations: n, clients: 3, keys: 3, kinds: kvKinds, timeouts: 10}.generate(seeded(1))
		timed(b, fmt.Sprint(n), 0, func(b *testing.B) {
			if linear.Check(linear.KV, history, 0).Verdict != linear.Pass {
				b.Fatal("a valid history did not pass")
			}
		})
	}
}

// BenchmarkRepeated shows where the search ends: 10,000 valid operations on five values.
func BenchmarkRepeated(b *testing.B) {
	for _, clients := range []int{5, 10, 30} {
		s := shape{operations: 10_000, clients: clients, keys: 1, kinds: registerKinds, values: strings.Fields("a b c d e"), timeouts: 10}
		history := s.generate(seeded(1))
		verdict := linear.Check(linear.KV, history, 0).Verdict
		timed(b, fmt.Sprintf("%d clients %s", clients, verdict), 0, func(*testing.B) { linear.Check(linear.KV, history, 0) })
	}
}
