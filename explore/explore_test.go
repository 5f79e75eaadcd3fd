package explore_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var staleReads = explore.Pins{Options: map[string]string{"reads": "local"}}

func generator(t *testing.T, target *scenario.Target, pins explore.Pins) *explore.Generator {
	g, err := explore.NewGenerator(target, pins)
	require.NoError(t, err)
	return g
}

func run(t *testing.T, target *scenario.Target, s *scenario.Scenario, probes scenario.Probes) *scenario.Result {
	r, err := scenario.Run(target, s, probes)
	require.NoError(t, err)
	return r
}

func eachScenario(t *testing.T, seeds uint64, f func(*scenario.Target, *scenario.Scenario)) {
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		g := generator(t, target, explore.Pins{})
		for seed := range seeds {
			s, err := g.Scenario(seed)
			require.NoError(t, err)
			f(target, s)
		}
	}
}

func TestADrawnScenarioSurvivesItsFile(t *testing.T) {
	eachScenario(t, 100, func(target *scenario.Target, s *scenario.Scenario) {
		file := scenario.Marshal(target, s)
		_, read, err := scenario.Parse("drawn", file, target)
		require.NoError(t, err, "%s", file)
		require.Equal(t, run(t, target, s, scenario.Probes{}).Fingerprint, run(t, target, read, scenario.Probes{}).Fingerprint, "%s", file)
	})
}

// Shrinking rests on this: writing down what chance did, and looking on, change nothing.
func TestListingOperationsAndChancesGivesTheSameRun(t *testing.T) {
	eachScenario(t, 60, func(target *scenario.Target, s *scenario.Scenario) {
		drawn := run(t, target, s, inspect.Hooks{Trace: func(*trace.Event) {}}.Probes())
		for _, call := range drawn.History {
			s.Workload.List = append(s.Workload.List, call.Op)
		}
		var listed []faults.Fault
		for _, incident := range inspect.Incidents(drawn) {
			if incident.Tag == links.ByChance {
				listed = append(listed, plan.ForIncident(faults.Fault{}, incident))
			}
		}
		s.Faults = slices.Concat(listed, s.Faults)
		s.Network.Loss, s.Network.Duplicate, s.Network.Delay = 0, 0, 0
		require.Equal(t, drawn.Fingerprint, run(t, target, s, scenario.Probes{}).Fingerprint, "%s seed %d", s.Target, s.Seed)
	})
}

func TestPinsHold(t *testing.T) {
	two := 2
	g := generator(t, pbft.Target, explore.Pins{Nodes: 7, Byzantine: &two, Faults: []string{"Crash", "twin"}})
	for seed := range uint64(200) {
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		require.Equal(t, []int{7, 2}, []int{s.Nodes, s.Byzantine.Named().Len()})
		require.Zero(t, s.Network.Loss+s.Network.Duplicate+s.Network.Delay)
		for _, f := range s.Faults {
			require.Contains(t, []string{"crash", "twin"}, f.Do)
		}
	}
}

func tallyOf(t *testing.T, c explore.Campaign, workers ...explore.Worker) *explore.Tally {
	c.Workers = workers
	tally := new(explore.Tally)
	require.NoError(t, c.Run(t.Context(), tally))
	return tally
}

func TestATallyDoesNotDependOnTheWorkers(t *testing.T) {
	w := &explore.Local{Generator: generator(t, raft.Target, staleReads)}
	for _, keepGoing := range []bool{false, true} {
		c := explore.Campaign{First: 10, Last: 200, KeepGoing: keepGoing}
		one := tallyOf(t, c, w)
		require.Equal(t, checkers.Linearizability, one.Groups[0].Check)
		require.Equal(t, one, tallyOf(t, c, w, w, w))
	}
}

func TestATallyKeepsFailuresAsScenariosHoweverItIsDivided(t *testing.T) {
	w := &explore.Local{Generator: generator(t, raft.Target, staleReads)}
	sweep := func(first, count uint64) *explore.Tally {
		tally, err := w.Sweep(t.Context(), explore.Batch{First: first, Count: count, KeepGoing: true})
		require.NoError(t, err)
		return tally
	}
	whole := sweep(0, 300)
	var sum explore.Tally
	for _, first := range []uint64{200, 0, 100} {
		data, err := json.Marshal(sweep(first, 100))
		require.NoError(t, err)
		var part explore.Tally
		require.NoError(t, json.Unmarshal(data, &part))
		sum.Add(&part)
	}
	require.Equal(t, whole, &sum)

	group, kept := whole.Groups[0], 0
	require.Len(t, group.Cases, len(group.Seeds))
	for _, c := range group.Cases {
		require.Contains(t, c.Features, "reads=local")
		if c.Scenario == "" {
			continue
		}
		kept++
		_, s, err := scenario.Parse("kept", []byte(c.Scenario), raft.Target)
		require.NoError(t, err)
		require.Equal(t, c.Seed, s.Seed)
		require.Equal(t, s.Recorded, run(t, raft.Target, s, scenario.Probes{}).Record())
	}
	require.GreaterOrEqual(t, kept, 8)
	require.Less(t, kept, len(group.Cases)/2)
}

// mortal is a worker that dies on every seventh seed.
type mortal struct{ explore.Worker }

func (m mortal) Sweep(ctx context.Context, b explore.Batch) (*explore.Tally, error) {
	if seed := (b.First + 6) / 7 * 7; seed < b.First+b.Count {
		return nil, &campaign.Death{Seed: seed, Violation: checkers.Violation{Check: checkers.Exit}}
	}
	return m.Worker.Sweep(ctx, b)
}

func TestACampaignGoesOnAroundDeaths(t *testing.T) {
	w := mortal{&explore.Local{Generator: generator(t, raft.Target, explore.Pins{})}}
	tally := tallyOf(t, explore.Campaign{First: 1, Last: 30, KeepGoing: true}, w, w)
	require.EqualValues(t, 30, tally.Runs)
	require.Equal(t, []uint64{7, 14, 21, 28}, tally.Groups[0].Seeds)
	require.EqualValues(t, 7, tallyOf(t, explore.Campaign{First: 1, Last: 30}, w, w).Runs)
}

func TestAnEmptyCampaignIsNoPass(t *testing.T) {
	served := map[string]int64{scenario.ReachedOperation: 50}
	for tally, want := range map[*explore.Tally]scenario.Verdict{
		{Runs: 100}:                  scenario.Unknown,
		{Runs: 101, Reached: served}: scenario.Unknown,
		{Runs: 100, Reached: served, Unknown: explore.Group{Count: 1, Seeds: []uint64{1}}}:    scenario.Pass,
		{Runs: 100, Reached: served, Unknown: explore.Group{Count: 2, Seeds: []uint64{1, 2}}}: scenario.Unknown,
	} {
		got, _ := tally.Verdict()
		require.Equal(t, want, got)
	}
}

func TestShrinkingIsSmallCompleteAndRepeatable(t *testing.T) {
	g := generator(t, raft.Target, staleReads)
	tally := tallyOf(t, explore.Campaign{First: 1, Last: 1000}, &explore.Local{Generator: g})
	_, s, err := scenario.Parse("kept", []byte(tally.Groups[0].Cases[0].Scenario), raft.Target)
	require.NoError(t, err)
	shrunk, err := explore.Shrink(t.Context(), raft.Target, s)
	require.NoError(t, err)
	small := shrunk.Scenario
	require.Equal(t, small.Recorded, run(t, raft.Target, small, scenario.Probes{}).Record())
	require.Equal(t, checkers.Linearizability, small.Recorded.Check)
	require.Equal(t, map[string]string{"reads": "local"}, small.Options)
	require.LessOrEqual(t, len(small.Faults), 1)
	require.Len(t, small.Workload.List, 2)
	require.Zero(t, small.Network.Loss+small.Network.Duplicate+small.Network.Delay)

	again, err := explore.Shrink(t.Context(), raft.Target, s)
	require.NoError(t, err)
	require.Equal(t, shrunk, again)

	_, err = explore.Shrink(t.Context(), raft.Target, scenario.New(raft.Target))
	require.ErrorIs(t, err, explore.ErrPasses)
}

func TestALongRunShrinksToo(t *testing.T) {
	pins := staleReads
	pins.Duration = 2 * time.Minute
	s, err := generator(t, raft.Target, pins).Scenario(4)
	require.NoError(t, err)
	shrunk, err := explore.Shrink(t.Context(), raft.Target, s)
	require.NoError(t, err)
	require.Greater(t, shrunk.From.Faults, 100)
	require.LessOrEqual(t, shrunk.To.Faults, 2)
	require.LessOrEqual(t, shrunk.To.Operations, 4)
}

func breaches(t *testing.T, target *scenario.Target, s *scenario.Scenario) []scenario.Breach {
	model, err := target.Model(s)
	require.NoError(t, err)
	return model.Breaches()
}

func TestSeedsDrawOnlyWhatIsAdmitted(t *testing.T) {
	eachScenario(t, 3000, func(target *scenario.Target, s *scenario.Scenario) {
		require.Empty(t, breaches(t, target, s), "%s seed %d", target.Name, s.Seed)
	})
	two := 2
	g := generator(t, pbft.Target, explore.Pins{Byzantine: &two})
	for seed := range uint64(100) {
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		require.Empty(t, breaches(t, pbft.Target, s))
	}
}

func TestAnEmptyListOfKindsIsNone(t *testing.T) {
	s, err := generator(t, raft.Target, explore.Pins{Faults: []string{}}).Scenario(1)
	require.NoError(t, err)
	require.Empty(t, s.Faults)
}
