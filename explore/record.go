package explore

import (
	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/feature"
	"github.com/quorumsim/quorumsim/scenario"
)

// A recorder makes the tally of runs that come in the order of their seeds.
type recorder struct {
	tally    *Tally
	target   *scenario.Target
	samplers map[*Group]*feature.Sampler
}

func newRecorder(t *scenario.Target) *recorder {
	return &recorder{tally: new(Tally), target: t, samplers: map[*Group]*feature.Sampler{}}
}

func (r *recorder) run(s *scenario.Scenario, result *scenario.Result) {
	t := r.tally
	t.Runs++
	t.Events += int64(result.Events)
	t.Messages += int64(result.Messages)
	t.Simulated += result.Simulated.Microseconds()
	for _, name := range result.Reached {
		t.reach(name, 1)
	}
	switch {
	case result.Verdict == scenario.Fail:
		r.failure(s.Seed, s, result.Violation, result.Fingerprint.String())
	case result.Verdict == scenario.Unknown && !result.Empty(): // Tally.Verdict judges the share of empty runs by itself.
		t.Unknown.count(s.Seed, result.Reason, "")
	}
}

// failure counts a failing seed. Its scenario is nil if it is not known.
func (r *recorder) failure(seed uint64, s *scenario.Scenario, v *checkers.Violation, fingerprint string) {
	group := r.tally.groupOf(v.Check, v.Site)
	group.count(seed, v.Message, fingerprint)
	if s == nil || group.Count > keptSeeds {
		return
	}
	if r.samplers[group] == nil {
		r.samplers[group] = new(feature.Sampler)
	}
	c := Case{Seed: seed, Features: feature.Of(r.target, s)}
	// Writing a scenario out takes about as long as running it, so only those that are kept are written.
	if r.samplers[group].Picks(c.Features) {
		s.Recorded = scenario.Recorded{Check: v.Check, Fingerprint: fingerprint}
		c.Scenario = string(scenario.Marshal(r.target, s))
	}
	group.Cases = append(group.Cases, c)
}

// tallyOfDeath returns the tally of the one run that ended a worker's process.
func tallyOfDeath(d *campaign.Death) *Tally {
	r := newRecorder(d.Target)
	r.tally.Runs = 1
	if d.Unknown != "" {
		r.tally.Unknown.count(d.Seed, d.Unknown, "")
	} else {
		r.failure(d.Seed, d.Scenario, &d.Violation, "")
	}
	return r.tally
}
