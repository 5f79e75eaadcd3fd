package explore

import (
	"cmp"
	"slices"

	"github.com/quorumsim/quorumsim/internal/search/feature"
)

// A Group is the seeds that fail one check at one panic site.
type Group struct {
	Check string   `json:"check"`
	Site  string   `json:"site"`
	Count int64    `json:"count"`
	Seeds []uint64 `json:"seeds"` // the lowest 2,000, in order
	// Message and Fingerprint are those of the lowest seed. A run that killed its process has no fingerprint.
	Message     string `json:"message"`
	Fingerprint string `json:"fingerprint"`
	// Cases are the runs of those seeds, in order.
	Cases []Case `json:"cases,omitempty"`
}

// A Case is one failing run.
type Case struct {
	Seed uint64 `json:"seed"`
	// Features are what tells it from other failures: the options that it changes, and its kinds of fault
	// except those that are [faults.Kind.Untimely].
	Features []string `json:"features,omitempty"`
	// Scenario is the text of its scenario file, for [scenario.Parse]. Only a sample of a group's cases have it:
	// the first eight, and for any one or two features the first that lacks them, which may show another bug.
	Scenario string `json:"scenario,omitempty"`
}

// keptSeeds bounds a group, and so a shard's file. A bug that is rarer than this within its group may go unseen.
const keptSeeds = 2000

// count adds a seed that is higher than all so far.
func (g *Group) count(seed uint64, message, fingerprint string) {
	if g.Count == 0 {
		g.Message = message
		g.Fingerprint = fingerprint
	}
	g.Count++
	if len(g.Seeds) < keptSeeds {
		g.Seeds = append(g.Seeds, seed)
	}
}

// add adds a group of other seeds, which may be lower or higher.
func (g *Group) add(other *Group) {
	if other.Count == 0 {
		return
	}
	if g.Count == 0 || other.Seeds[0] < g.Seeds[0] {
		g.Message = other.Message
		g.Fingerprint = other.Fingerprint
	}
	g.Count += other.Count
	g.Seeds = append(g.Seeds, other.Seeds...)
	slices.Sort(g.Seeds)
	g.Seeds = g.Seeds[:min(len(g.Seeds), keptSeeds)]

	highest := g.Seeds[len(g.Seeds)-1]
	g.Cases = append(g.Cases, other.Cases...)
	g.Cases = slices.DeleteFunc(g.Cases, func(c Case) bool { return c.Seed > highest })
	slices.SortFunc(g.Cases, func(a, b Case) int { return cmp.Compare(a.Seed, b.Seed) })
	g.resample()
}

// resample drops the scenarios that belonged to the sample of a part of the group, but not to that of the whole.
func (g *Group) resample() {
	var sampler feature.Sampler
	for i := range g.Cases {
		c := &g.Cases[i]
		if c.Scenario != "" && !sampler.Picks(c.Features) {
			c.Scenario = ""
		}
	}
}
