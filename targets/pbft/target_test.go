package pbft_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
)

// sweep runs seeds from 1 until visit returns false, and reports whether it did.
func sweep(t testing.TB, pins explore.Pins, seeds uint64, visit func(seed uint64, r *scenario.Result) bool) bool {
	g, err := explore.NewGenerator(pbft.Target, pins)
	require.NoError(t, err)
	for seed := uint64(1); seed <= seeds; seed++ {
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		r, err := scenario.Run(pbft.Target, s, scenario.Probes{})
		require.NoError(t, err)
		if !visit(seed, r) {
			return true
		}
	}
	return false
}

func runAdder(t *testing.T, change func(*scenario.Scenario)) (sent []string, views []uint64) {
	const path = "../../testdata/scenarios/pbft-adder.yaml"
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	_, s, err := scenario.Parse(path, data, pbft.Target)
	require.NoError(t, err)
	change(s)
	r, err := inspect.Run(pbft.Target, s, inspect.Hooks{States: true, Trace: func(e *trace.Event) {
		if e.Kind == trace.SentEvent && !slices.Contains(sent, e.Type) {
			sent = append(sent, e.Type)
		} else if e.Observation.Kind == trace.Leads {
			views = append(views, e.Observation.Args[0])
		}
	}})
	require.NoError(t, err)
	require.Equal(t, scenario.Pass, r.Verdict)
	require.Len(t, r.History, 1)
	require.Equal(t, "2", r.History[0].Result)
	return sent, views
}

func TestAdderAnswersAfterAViewChange(t *testing.T) {
	for _, crypto := range []string{"cheap", "real"} {
		sent, views := runAdder(t, func(s *scenario.Scenario) { s.Options["crypto"], s.Network.Encode = crypto, true })
		require.Equal(t, []string{"Request", "ViewChange", "NewView", "PrePrepare", "Prepare", "Commit", "Reply"}, sent)
		require.Equal(t, []uint64{1}, views)
	}
}

func TestCampaignPassesAndReachesEveryMarkAndLie(t *testing.T) {
	missing := map[string]bool{}
	for _, m := range pbft.Target.Marks {
		missing[m.Name] = true
	}
	for _, l := range pbft.Target.Lies {
		missing["lie "+l.Name] = true
	}
	sweep(t, explore.Pins{}, 3000, func(seed uint64, r *scenario.Result) bool {
		require.Equal(t, scenario.Pass, r.Verdict, "seed %d: %+v", seed, r.Violation)
		for _, name := range r.Reached {
			delete(missing, name)
		}
		return seed < 500 || len(missing) > 0
	})
	require.Empty(t, missing)
}

func TestBeyondTheFaultModelSafetyFails(t *testing.T) {
	for name, pins := range map[string]explore.Pins{
		"2 of 4 faulty": {Nodes: 4, Byzantine: new(2)},
		"3 of 7 faulty": {Nodes: 7, Byzantine: new(3)},
		"no fsync":      {Nodes: 4, Options: map[string]string{"fsync": "false"}},
	} {
		require.True(t, sweep(t, pins, 5000, func(_ uint64, r *scenario.Result) bool { return r.Check() != checkers.Agreement }), name)
	}
}

func TestImpossibleClustersAreRefused(t *testing.T) {
	for want, change := range map[string]func(*scenario.Scenario){
		"spares":           func(s *scenario.Scenario) { s.Spares = 1 },
		"must be positive": func(s *scenario.Scenario) { s.Options = map[string]string{"status-interval": "0%"} },
	} {
		s := scenario.New(pbft.Target)
		change(s)
		_, err := scenario.Run(pbft.Target, s, scenario.Probes{})
		require.ErrorContains(t, err, want)
	}
}

// BenchmarkCampaign runs the default campaign, with its faults and all checks.
func BenchmarkCampaign(b *testing.B) {
	messages, before := 0, cputime.Used()
	sweep(b, explore.Pins{}, uint64(b.N), func(_ uint64, r *scenario.Result) bool {
		messages += r.Messages
		return true
	})
	b.ReportMetric(float64(cputime.Used()-before)/float64(messages), "cpu-ns/message")
}
