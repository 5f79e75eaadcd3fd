package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/testbed/toy"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/raft"
)

type traced struct {
	ID, Cause        int
	At               time.Duration `json:"at_ns"`
	Kind, Node, Text string
}

func traceOf(t *testing.T, options report.TraceOptions, plan ...faults.Fault) (lines []string, events []traced) {
	t.Helper()
	var out bytes.Buffer
	target := toy.Target(toy.None, 0)
	s := toy.Scenario(target, 0)
	s.Faults, s.Calm = plan, 50*time.Millisecond
	require.NoError(t, report.Trace(&out, target, s, options))
	lines = strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	for _, line := range lines {
		require.False(t, strings.ContainsFunc(line, unicode.IsControl), "%q", line)
		if options.JSON {
			var e traced
			require.NoError(t, json.Unmarshal([]byte(line), &e))
			events = append(events, e)
		}
	}
	return lines, events
}

func TestTraceHasOneSafeLineForEachEvent(t *testing.T) {
	lines, _ := traceOf(t, report.TraceOptions{})
	_, events := traceOf(t, report.TraceOptions{JSON: true})
	require.Len(t, lines, len(events))
	var logged []string
	for i, e := range events {
		assert.Equal(t, i+1, e.ID)
		assert.Equal(t, e.Kind, strings.TrimSpace(lines[i][27:35]), "the columns line up")
		if e.Kind == "log" {
			logged = append(logged, e.Text+"\n")
		}
	}
	assert.Equal(t, []string{toy.Hostile, toy.Hostile}, logged)
}

func TestTraceFilters(t *testing.T) {
	_, all := traceOf(t, report.TraceOptions{JSON: true})
	_, some := traceOf(t, report.TraceOptions{JSON: true, Nodes: []sim.ID{2}, From: 5 * time.Millisecond, Until: 11 * time.Millisecond})
	var want []traced
	for _, e := range all {
		if e.Node == "n2" && e.At >= 5*time.Millisecond && e.At <= 11*time.Millisecond {
			want = append(want, e)
		}
	}
	assert.NotEmpty(t, want)
	assert.Equal(t, want, some)
}

func TestAPartitionIsTracedForTheSideThatItDoesNotName(t *testing.T) {
	split := faults.Fault{Do: "partition", Side: "n1", For: 5 * time.Millisecond}
	_, events := traceOf(t, report.TraceOptions{JSON: true, Nodes: []sim.ID{2}}, split)
	var kinds []string
	for _, e := range events {
		kinds = append(kinds, e.Kind)
	}
	assert.Subset(t, kinds, []string{"fault", "heal"})
}

func TestHeldMessageIsTracedWhenItIsSent(t *testing.T) {
	_, events := traceOf(t, report.TraceOptions{JSON: true}, faults.Fault{Do: "hold", From: "n1", To: "n2", For: 30 * time.Millisecond})
	for _, e := range events {
		if e.Kind == "receive" && e.Node == "n2" && strings.Contains(e.Text, "Gossip") {
			assert.Equal(t, []time.Duration{0, 31 * time.Millisecond}, []time.Duration{events[e.Cause-1].At, e.At})
			return
		}
	}
	t.Fatal("it never arrives")
}

func BenchmarkTrace(b *testing.B) {
	s := scenario.New(raft.Target)
	s.Workload.Operations, s.Calm = 2000, time.Minute
	result, err := scenario.Run(raft.Target, s, scenario.Probes{})
	require.NoError(b, err)
	for name, options := range map[string]report.TraceOptions{"text": {}, "json": {JSON: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, report.Trace(io.Discard, raft.Target, s, options))
			}
			b.ReportMetric(float64(b.N*result.Events)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
