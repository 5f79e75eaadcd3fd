package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/testbed/unruly"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func audited(t *testing.T, target *scenario.Target) *scenario.Result {
	t.Helper()
	s := scenario.New(target)
	s.Seed, s.Recorded.Check = campaign.RandomStart(), checkers.Determinism // The target named cache remembers seeds.
	first, err := scenario.Run(target, s, scenario.Probes{})
	require.NoError(t, err)
	require.Equal(t, scenario.Pass, first.Verdict)
	return audit.Run(target, s, first)
}

func TestAuditNamesTheCause(t *testing.T) {
	for name, want := range map[string]string{
		"map-order":    `map order \(sort the keys\): they first differ at step \d+, where in one n1 sends n[23] note`,
		"map-list":     `map order .* n1 sends n2 note \{Numbers:\[\d\d \d\d \d\d \d\d\]`,
		"map-choice":   `map order .* n1 sends n2 note \{Numbers:\[\d\d\]`,
		"wall-clock":   `the wall clock \(clock.go:\d+ calls time.Now; use Env.Now\): they first differ at step \d+`,
		"clock-jitter": `the wall clock \(clock.go:\d+ calls time.Now; .* n1 handles timer 0 at`,
		"random":       `global randomness \(random.go:\d+ calls rand.N; use Env.Rand\): .* n1 handles timer 0 at`,
		"counter":      `state left from an earlier run .* they first differ at step \d+`,
		"cache":        `state left from an earlier run .* the runs since agree with each other, but .*the first `,
		"reuse":        `changed after it was sent: n1 sends note \{Numbers:\[2\].* at step \d+, and n2 receives \{Numbers:\[3\]`,
	} {
		t.Run(name, func(t *testing.T) {
			r := audited(t, unruly.Target(name))
			require.Equal(t, checkers.Determinism, r.Check())
			assert.Regexp(t, want, r.Violation.Message)
		})
	}
}

func TestAuditPassesASoundTarget(t *testing.T) {
	assert.Equal(t, scenario.Pass, audited(t, unruly.Target("sound")).Verdict)
}

func TestDigestDecidesWhatCountsAsAChange(t *testing.T) {
	target := *unruly.Target("reuse")
	target.Messages = sim.Messages{Digest: func(any) uint64 { return 0 }}
	assert.Equal(t, scenario.Pass, audited(t, &target).Verdict)
}

func TestCampaignsAuditPassingSeeds(t *testing.T) {
	for _, name := range []string{"map-order", "reuse"} {
		g, err := explore.NewGenerator(unruly.Target(name), explore.Pins{Faults: []string{"none"}})
		require.NoError(t, err)
		tally, err := (&explore.Local{Generator: g}).Sweep(t.Context(), explore.Batch{First: 2, Count: 1024})
		require.NoError(t, err)
		require.Len(t, tally.Groups, 1, name)
		assert.Equal(t, checkers.Determinism, tally.Groups[0].Check)
	}
}

// BenchmarkAudit reports what the audit adds to a passing campaign, from the cost of each part.
func BenchmarkAudit(b *testing.B) {
	g, err := explore.NewGenerator(raft.Target, explore.Pins{})
	require.NoError(b, err)
	var running, watching time.Duration
	for seed := uint64(0); b.Loop(); seed++ {
		began := cputime.Used()
		s, err := g.Scenario(seed)
		require.NoError(b, err)
		r, err := scenario.Run(raft.Target, s, scenario.Probes{})
		require.NoError(b, err)
		ran := cputime.Used()
		audit.Run(raft.Target, s, r)
		running, watching = running+ran-began, watching+cputime.Used()-ran
	}
	cost := watching.Seconds() / running.Seconds()
	b.ReportMetric(cost, "runs/audit")
	b.ReportMetric(100*(cost/1024+1.0/128-1.0/1024), "%-of-campaign")
}
