package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Tally is the sum of some runs. Tallies of separate seeds add up to the same whatever their order.
type Tally struct {
	Runs      int64            `json:"runs"`
	Events    int64            `json:"events"`
	Messages  int64            `json:"messages"`
	Simulated int64            `json:"simulated_microseconds"`
	CPU       time.Duration    `json:"cpu_nanoseconds"` // as the workers report it
	Reached   map[string]int64 `json:"reached"`         // runs, by what they reached
	Unknown   Group            `json:"unknown"`         // the seeds that got no verdict; it has no cases
	Groups    []*Group         `json:"groups"`          // of failures, by lowest seed
}

// Add adds the tally of other seeds.
func (t *Tally) Add(other *Tally) {
	t.Runs += other.Runs
	t.Events += other.Events
	t.Messages += other.Messages
	t.Simulated += other.Simulated
	t.CPU += other.CPU
	for name, runs := range other.Reached {
		t.reach(name, runs)
	}
	t.Unknown.add(&other.Unknown)
	for _, g := range other.Groups {
		t.groupOf(g.Check, g.Site).add(g)
	}
	slices.SortFunc(t.Groups, func(a, b *Group) int { return cmp.Compare(a.Seeds[0], b.Seeds[0]) })
}

func (t *Tally) reach(name string, runs int64) {
	if t.Reached == nil {
		t.Reached = map[string]int64{}
	}
	t.Reached[name] += runs
}

// groupOf returns the group of a check and a site, which it adds if there is none.
func (t *Tally) groupOf(check, site string) *Group {
	for _, g := range t.Groups {
		if g.Check == check && g.Site == site {
			return g
		}
	}
	g := &Group{Check: check, Site: site}
	t.Groups = append(t.Groups, g)
	return g
}

// A campaign in which nothing fails is a pass only if it tested enough.
const (
	mostUnknownPercent = 1  // of the runs got no verdict
	leastServedPercent = 50 // of the runs completed an operation
)

// Verdict returns the verdict on all the runs and, if it is unknown, why. It is unknown if nothing failed,
// but over 1% of the runs got no verdict or under half completed an operation.
func (t *Tally) Verdict() (verdict scenario.Verdict, reason string) {
	runs, served := text.Count(t.Runs, "run"), t.Reached[scenario.ReachedOperation]
	switch {
	case len(t.Groups) > 0:
		return scenario.Fail, ""
	case 100*t.Unknown.Count > mostUnknownPercent*t.Runs:
		return scenario.Unknown, fmt.Sprintf("%s of %s got no verdict; in seed %d, %s",
			text.Number(t.Unknown.Count), runs, t.Unknown.Seeds[0], t.Unknown.Message)
	case served == 0:
		return scenario.Unknown, fmt.Sprintf("no operation completed in %s, so nothing was tested", runs)
	case 100*served < leastServedPercent*t.Runs:
		return scenario.Unknown, fmt.Sprintf("an operation completed in only %s of %s, so most tested nothing", text.Number(served), runs)
	}
	return scenario.Pass, ""
}

// Coverage returns a few lines that say what share of the runs reached each mark, kind of fault and so on.
func (t *Tally) Coverage(target *scenario.Target) string {
	return campaign.Coverage{Target: target, Runs: t.Runs, Reached: t.Reached}.String()
}
