package distill

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/feature"
	"github.com/quorumsim/quorumsim/scenario"
)

// A cause is a shrunk failure with the features that it needs. It explains any scenario that has them all.
type cause struct {
	*explore.Failure
	needs []string
}

// A splitter finds the distinct causes among the seeds of one group.
type splitter struct {
	target *scenario.Target
	group  *explore.Group
	causes []cause // none explains another
	// shrunkTo has the features that remained of each seed that was shrunk, or all that it has if it no longer fails.
	shrunkTo map[uint64][]string
}

// explaining returns the place of the first cause that explains some features, or -1.
func (s *splitter) explaining(features []string) int {
	return slices.IndexFunc(s.causes, func(c cause) bool { return feature.Includes(features, c.needs) })
}

func (s *splitter) shrinkSample(ctx context.Context, shrink Shrinker) error {
	for range feature.Shrinks {
		next, found := s.next()
		if !found {
			return nil
		}
		original, err := open(s.target, next)
		if err != nil {
			return err
		}
		shrunk, err := shrink(ctx, original)
		_, died := errors.AsType[*campaign.Death](err)
		switch {
		case ctx.Err() != nil || died || errors.Is(err, explore.ErrUnsteady):
			return nil
		case errors.Is(err, explore.ErrPasses), err == nil && shrunk.Scenario.Recorded.Check != s.group.Check:
			s.shrunkTo[next.Seed] = next.Features // Another build found it, and the code has changed since.
		case err != nil:
			return err
		default:
			s.add(next.Seed, shrunk)
		}
	}
	return nil
}

// next returns the case to shrink next. Those that no cause explains come first, so that a frequent bug does not hide a rare one.
func (s *splitter) next() (next explore.Case, found bool) {
	for _, c := range s.group.Cases {
		_, tried := s.shrunkTo[c.Seed]
		switch {
		case tried || !hasScenario(c):
		case s.explaining(c.Features) < 0:
			return c, true
		case !found:
			next, found = c, true
		}
	}
	return next, found
}

// add takes a shrunk scenario as a new cause, unless a known one explains it. It replaces those that it explains.
func (s *splitter) add(seed uint64, shrunk *explore.Shrunk) {
	needs := feature.Of(s.target, shrunk.Scenario)
	s.shrunkTo[seed] = needs
	if s.explaining(needs) >= 0 {
		return
	}
	s.causes = slices.DeleteFunc(s.causes, func(known cause) bool { return feature.Includes(known.needs, needs) })
	f := &explore.Failure{Check: s.group.Check, Message: s.group.Message, Seed: seed, Scenario: shrunk.Scenario, Shrunk: shrunk}
	s.causes = append(s.causes, cause{f, needs})
}

// failures returns the causes by their lowest seeds. A seed counts for the first cause that explains it, or else for the first of all.
func (s *splitter) failures() []*explore.Failure {
	features := map[uint64][]string{}
	for _, c := range s.group.Cases {
		features[c.Seed] = c.Features
	}
	maps.Copy(features, s.shrunkTo)

	failures := make([]*explore.Failure, len(s.causes))
	for i, c := range s.causes {
		failures[i] = c.Failure
	}
	for _, seed := range s.group.Seeds {
		f := failures[max(s.explaining(features[seed]), 0)]
		f.Count++
		f.Seeds = append(f.Seeds, seed)
	}
	// Of the seeds that the tally only counted, nothing is known.
	commonest := slices.MaxFunc(failures, func(a, b *explore.Failure) int { return cmp.Compare(a.Count, b.Count) })
	commonest.Count += s.group.Count - int64(len(s.group.Seeds))
	slices.SortFunc(failures, func(a, b *explore.Failure) int { return cmp.Compare(a.Seeds[0], b.Seeds[0]) })
	return failures
}
