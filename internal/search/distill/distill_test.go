package distill_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/search/feature"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// fatal returns a kind of fault that fails the run, always at the same site.
func fatal(name string, weight int) *faults.Kind {
	return &faults.Kind{
		Name: name, Weight: weight,
		Draw:  func(*faults.Draw, *faults.Fault) bool { return true },
		Start: explode,
	}
}

func explode(*faults.Action) func() { panic("fatal") }

// withKinds returns a target with kinds of its own, and the tally of some seeds that draw only those.
func withKinds(t *testing.T, seeds uint64, kinds ...*faults.Kind) (*scenario.Target, *explore.Tally) {
	target := *raft.Target
	target.Faults = kinds
	var pins explore.Pins
	for _, k := range faults.Kinds {
		pins.Faults = append(pins.Faults, "-"+k.Name)
	}
	g, err := explore.NewGenerator(&target, pins)
	require.NoError(t, err)
	tally := new(explore.Tally)
	c := explore.Campaign{First: 1, Last: seeds, KeepGoing: true, Workers: []explore.Worker{&explore.Local{Generator: g}}}
	require.NoError(t, c.Run(t.Context(), tally))
	require.Len(t, tally.Groups, 1)
	return &target, tally
}

func failures(t *testing.T, target *scenario.Target, tally *explore.Tally) []*explore.Failure {
	shrink := func(ctx context.Context, s *scenario.Scenario) (*explore.Shrunk, error) {
		return explore.Shrink(ctx, target, s)
	}
	found, err := distill.Failures(t.Context(), target, shrink, tally)
	require.NoError(t, err)
	return found
}

func TestAFrequentBugDoesNotHideARareOne(t *testing.T) {
	target, tally := withKinds(t, 1000, fatal("frequent", 100), fatal("rare", 1))
	found := failures(t, target, tally)
	require.Len(t, found, 2)
	require.Equal(t, "frequent", found[0].Scenario.Faults[0].Do)
	require.Equal(t, "rare", found[1].Scenario.Faults[0].Do)
	require.Greater(t, slices.Index(tally.Groups[0].Seeds, found[1].Seed), feature.Shrinks, "it is not among the first few")
	require.Equal(t, tally.Groups[0].Count, found[0].Count+found[1].Count)
}

func TestUntimelyKindsStandInForEachOther(t *testing.T) {
	one, other := fatal("one", 1), fatal("other", 1)
	one.Untimely, other.Untimely = true, true
	target, tally := withKinds(t, 30, one, other)
	require.Len(t, failures(t, target, tally), 1)
}

func TestAKindShrinksToThePlainerOneThatItNames(t *testing.T) {
	plain, fancy := fatal("plain", 1), fatal("fancy", 1)
	plain.Draw = nil
	fancy.Plainer = func(f faults.Fault) []faults.Fault {
		f.Do = plain.Name
		return []faults.Fault{f}
	}
	target := *raft.Target
	target.Faults = []*faults.Kind{plain, fancy}
	s := scenario.New(&target)
	s.Faults = []faults.Fault{{Do: fancy.Name}}
	shrunk, err := explore.Shrink(t.Context(), &target, s)
	require.NoError(t, err)
	require.Equal(t, []faults.Fault{{Do: plain.Name}}, shrunk.Scenario.Faults)
}

func TestAFailureThatTheCodeNoLongerHasIsKeptAsItWasFound(t *testing.T) {
	target, tally := withKinds(t, 10, fatal("mended", 1))
	mended := *target
	mended.Faults = []*faults.Kind{{Name: "mended", Start: func(*faults.Action) func() { return nil }}}
	found := failures(t, &mended, tally)
	require.Len(t, found, 1)
	require.Nil(t, found[0].Shrunk)
	require.Equal(t, tally.Groups[0].Count, found[0].Count)
	require.Equal(t, tally.Groups[0].Cases[0].Scenario, string(scenario.Marshal(target, found[0].Scenario)))
}

func TestASeedThatIsDrawnAgainCountsOnlyIfItFailsAlike(t *testing.T) {
	g, err := explore.NewGenerator(raft.Target, explore.Pins{Options: map[string]string{"reads": "local"}})
	require.NoError(t, err)
	w := &explore.Local{Generator: g}
	tally, err := w.Sweep(t.Context(), explore.Batch{First: 1, Count: 100})
	require.NoError(t, err)
	group := tally.Groups[0]
	cases := group.Cases

	group.Cases = nil
	require.NoError(t, distill.Redraw(t.Context(), w, tally))
	require.Equal(t, cases, group.Cases)

	group.Cases, group.Check = nil, checkers.Agreement
	require.NoError(t, distill.Redraw(t.Context(), w, tally))
	require.Nil(t, failures(t, raft.Target, tally)[0].Scenario)
}
