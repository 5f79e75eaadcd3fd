package distill

import (
	"context"
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Shrinker is [explore.Shrink] for one target, perhaps in another process. Its error may be a [*campaign.Death].
type Shrinker func(context.Context, *scenario.Scenario) (*explore.Shrunk, error)

// Replayable reports whether a scenario that fails a check can be run in this process, and will fail the same way.
// A node that exits, hangs or runs away takes this process with it, unless it has one of its own.
func Replayable(t *scenario.Target, check string) bool {
	fatal := slices.Contains([]string{checkers.Exit, checkers.Hang, checkers.Memory}, check)
	return check != checkers.Determinism && (!fatal || t.Processes)
}

// Failures turns a tally's groups into failures. It shrinks a few scenarios of each group, and splits the group by
// the features that remain. With no shrinker, or if nothing could be shrunk, a group is one failure.
func Failures(ctx context.Context, t *scenario.Target, shrink Shrinker, tally *explore.Tally) ([]*explore.Failure, error) {
	var failures []*explore.Failure
	for _, group := range tally.Groups {
		s := &splitter{target: t, group: group, shrunkTo: map[uint64][]string{}}
		if shrink != nil && Replayable(t, group.Check) {
			if err := s.shrinkSample(ctx, shrink); err != nil {
				return nil, err
			}
		}
		if len(s.causes) > 0 {
			failures = append(failures, s.failures()...)
			continue
		}
		f, err := Unshrunk(t, group)
		if err != nil {
			return nil, err
		}
		failures = append(failures, f)
	}
	return failures, nil
}

// Unshrunk returns a group as one failure, with the first scenario that it holds.
// Only a group that was read from a shard file of format 1 may hold none.
func Unshrunk(t *scenario.Target, group *explore.Group) (*explore.Failure, error) {
	f := &explore.Failure{Check: group.Check, Message: group.Message, Count: group.Count, Seeds: group.Seeds, Seed: group.Seeds[0]}
	first := slices.IndexFunc(group.Cases, hasScenario)
	if first < 0 {
		return f, nil
	}
	s, err := open(t, group.Cases[first])
	f.Seed = group.Cases[first].Seed
	f.Scenario = s
	return f, err
}

func hasScenario(c explore.Case) bool { return c.Scenario != "" }

func open(t *scenario.Target, c explore.Case) (*scenario.Scenario, error) {
	_, s, err := scenario.Parse(fmt.Sprint("the scenario of seed ", c.Seed), []byte(c.Scenario), t)
	return s, err
}
