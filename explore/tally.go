package explore

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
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
	Unknown   Group            `json:"unknown"`
	Groups    []*Group         `json:"groups"` // of failures, by lowest seed
}

// A Group is the seeds that fail one check at one panic site.
type Group struct {
	Check string   `json:"check"`
	Site  string   `json:"site"`
	Count int64    `json:"count"`
	Seeds []uint64 `json:"seeds"` // the lowest, in order
	// Message and Fingerprint are those of the lowest seed. A run that killed its process has no fingerprint.
	Message     string `json:"message"`
	Fingerprint string `json:"fingerprint"`
}

const keptSeeds = 2000

func (t *Tally) addRun(seed uint64, r *scenario.Result) {
	t.Runs++
	t.Events += int64(r.Events)
	t.Messages += int64(r.Messages)
	t.Simulated += r.Simulated.Microseconds()
	for _, name := range r.Reached {
		t.reach(name, 1)
	}
	switch {
	case r.Verdict == scenario.Fail:
		t.addGroup(groupOf(seed, r.Violation, r.Fingerprint.String()))
	case r.Verdict == scenario.Unknown && !r.Empty(): // Verdict judges the share of empty runs by itself.
		t.Unknown.add(&Group{Count: 1, Seeds: []uint64{seed}, Message: r.Reason})
	}
}

func groupOf(seed uint64, v *checkers.Violation, fingerprint string) *Group {
	return &Group{Check: v.Check, Site: v.Site, Count: 1, Seeds: []uint64{seed}, Message: v.Message, Fingerprint: fingerprint}
}

func (t *Tally) reach(name string, runs int64) {
	if t.Reached == nil {
		t.Reached = make(map[string]int64, 128)
	}
	t.Reached[name] += runs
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
		t.addGroup(g)
	}
}

func (t *Tally) addGroup(g *Group) {
	i := slices.IndexFunc(t.Groups, func(own *Group) bool { return own.Check == g.Check && own.Site == g.Site })
	if i < 0 {
		i, t.Groups = len(t.Groups), append(t.Groups, &Group{Check: g.Check, Site: g.Site})
	}
	t.Groups[i].add(g)
	slices.SortFunc(t.Groups, func(a, b *Group) int { return cmp.Compare(a.Seeds[0], b.Seeds[0]) })
}

func (g *Group) add(other *Group) {
	if other.Count == 0 {
		return
	}
	if g.Count == 0 || other.Seeds[0] < g.Seeds[0] {
		g.Message, g.Fingerprint = other.Message, other.Fingerprint
	}
	g.Count += other.Count
	g.Seeds = append(g.Seeds, other.Seeds...)
	slices.Sort(g.Seeds)
	g.Seeds = g.Seeds[:min(len(g.Seeds), keptSeeds)]
}

// Share returns the share of runs that reached something, from 0 to 1.
func (t *Tally) Share(name string) float64 { return float64(t.Reached[name]) / float64(max(t.Runs, 1)) }

// Verdict returns the verdict on all the runs and, if it is unknown, why.
func (t *Tally) Verdict() (verdict scenario.Verdict, reason string) {
	switch {
	case len(t.Groups) > 0:
		return scenario.Fail, ""
	case 100*t.Unknown.Count > t.Runs:
		return scenario.Unknown, fmt.Sprintf("%s of %s got no verdict; in seed %d, %s",
			text.Number(t.Unknown.Count), text.Count(t.Runs, "run"), t.Unknown.Seeds[0], t.Unknown.Message)
	case t.Reached[scenario.ReachedOperation] == 0:
		return scenario.Unknown, fmt.Sprintf("no operation completed in %s, so nothing was tested", text.Count(t.Runs, "run"))
	case 2*t.Reached[scenario.ReachedOperation] < t.Runs:
		return scenario.Unknown, fmt.Sprintf("an operation completed in only %s of %s, so most tested nothing",
			text.Number(t.Reached[scenario.ReachedOperation]), text.Count(t.Runs, "run"))
	}
	return scenario.Pass, ""
}
