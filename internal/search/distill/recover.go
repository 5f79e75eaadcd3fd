package distill

import (
	"context"
	"os"
	"slices"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/feature"
	"github.com/quorumsim/quorumsim/scenario"
)

// A shard file of format 1 has only the seeds of its failures, and a seed belongs to the build that drew it.
// So a failure gets a scenario only from that build's own files, or from a run that is seen to fail.

// AdoptSaved gives the groups of one shard, if they have only seeds, the scenarios that the shard saved in its folder.
func AdoptSaved(t *scenario.Target, tally *explore.Tally, dir string) {
	for _, group := range tally.Groups {
		if len(group.Cases) > 0 {
			continue
		}
		for _, seed := range group.Seeds {
			s := loadSaved(t, stemOf(dir, t, group.Check, seed))
			if s != nil && s.Recorded.Check == group.Check {
				saved := explore.Case{Seed: seed, Features: feature.Of(t, s), Scenario: string(scenario.Marshal(t, s))}
				group.Cases = append(group.Cases, saved)
			}
		}
	}
}

// loadSaved returns the one scenario that was saved under a stem, or nil. If there are several, the others
// are from other campaigns, and nothing says which is which.
func loadSaved(t *scenario.Target, stem string) *scenario.Scenario {
	info, err := os.Stat(numbered(stem, 1))
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if _, err := os.Lstat(numbered(stem, 2)); err == nil {
		return nil
	}
	_, s, err := scenario.Load(numbered(stem, 1), t)
	if err != nil {
		return nil
	}
	return s
}

// Redraw runs the lowest few seeds of each group that still has no scenario, as this build draws them. The group gets
// the first scenario that fails its check at its site. That may not be the run that was counted, but it belongs to the group.
func Redraw(ctx context.Context, w explore.Worker, tally *explore.Tally) error {
	for _, group := range tally.Groups {
		for _, seed := range group.Seeds[:min(len(group.Seeds), feature.Shrinks)] {
			if slices.ContainsFunc(group.Cases, hasScenario) {
				break
			}
			var again explore.Tally
			one := explore.Campaign{First: seed, Last: seed, Workers: []explore.Worker{w}}
			if err := one.Run(ctx, &again); err != nil {
				return err
			}
			for _, g := range again.Groups {
				if g.Check == group.Check && g.Site == group.Site {
					group.Cases = g.Cases
				}
			}
		}
	}
	return nil
}
