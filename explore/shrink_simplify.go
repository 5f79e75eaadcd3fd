package explore

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// The passes that make what remains plainer.

func (k *shrinker) plainNetwork() {
	set(k, func(s *scenario.Scenario) *bool { return &s.Network.Encode }, false)
	set(k, func(s *scenario.Scenario) *bool { return &s.Network.InOrder }, false)
	set(k, func(s *scenario.Scenario) *string { return &s.Network.Distribution }, "")
	set(k, func(s *scenario.Scenario) *sim.Range { return &s.Disk.Sync }, sim.Range{})
	if len(k.best.Network.Links) > 0 {
		k.try(func(s *scenario.Scenario) { s.Network.Links = nil })
	}
	set(k, func(s *scenario.Scenario) *int { return &s.Workload.Outstanding }, 0)
	set(k, func(s *scenario.Scenario) *int { return &s.Workload.Attempts }, 0)
	set(k, func(s *scenario.Scenario) *time.Duration { return &s.Workload.Timeout }, 0)
}

func (k *shrinker) simplifyFaults() {
	for i := range k.best.Faults {
		for improved := true; improved; {
			improved = slices.ContainsFunc(plainer(k.best.Faults[i]), func(f faults.Fault) bool {
				return set(k, func(s *scenario.Scenario) *faults.Fault { return &s.Faults[i] }, f)
			})
		}
	}
}

// plainer returns the faults that say a little less than f.
func plainer(f faults.Fault) (variants []faults.Fault) {
	vary := func(edit func(*faults.Fault)) {
		variant := f
		edit(&variant)
		variants = append(variants, variant)
	}
	switch f.Do {
	case "flap", "bridge":
		vary(func(f *faults.Fault) { f.Do, f.Every, f.Node = "partition", 0, "" })
	case "partition":
		for term := range f.Side.Terms() {
			vary(func(f *faults.Fault) { f.Do, f.Node, f.Side = "isolate", term, "" })
		}
	case "crash", "pause":
		vary(func(f *faults.Fault) { f.Do, f.How = "isolate", "" })
	}
	vary(func(f *faults.Fault) { f.For = 0 })
	vary(func(f *faults.Fault) { f.Then = false })
	vary(func(f *faults.Fault) { f.At = 0 })
	vary(func(f *faults.Fault) { f.On = "" })
	vary(func(f *faults.Fault) { f.After = 0 })
	vary(func(f *faults.Fault) { f.Nth = 0 })
	vary(func(f *faults.Fault) { f.How = "" })
	for a, who := range plan.Aims(&f) {
		terms := slices.Collect(who.Terms())
		for gone := 0; gone < len(terms) && len(terms) > 1; gone++ {
			var rest faults.Who
			for _, term := range slices.Delete(slices.Clone(terms), gone, gone+1) {
				rest = rest.And(term)
			}
			vary(func(f *faults.Fault) { *plan.Aims(f)[a] = rest })
		}
	}
	return variants
}

func (k *shrinker) simplifyOperations() {
	for i := range k.best.Workload.List {
		set(k, func(s *scenario.Scenario) *sim.ID { return &s.Workload.List[i].To }, 0)
	}
}

// moments returns every field that says when something begins.
func moments(s *scenario.Scenario) []*time.Duration {
	all := []*time.Duration{&s.Calm}
	for i := range s.Faults {
		all = append(all, &s.Faults[i].At)
	}
	for i := range s.Workload.List {
		all = append(all, &s.Workload.List[i].At)
	}
	return all
}

// shortenTimes closes the gaps in which nothing begins, from the last to the first.
func (k *shrinker) shortenTimes() {
	times := []time.Duration{0}
	for _, at := range moments(k.best) {
		times = append(times, *at)
	}
	slices.Sort(times)
	for i := len(times) - 1; i > 0; i-- {
		end := times[i]
		for gap := end - times[i-1]; gap > k.result.Timeout/2 && end <= k.result.Simulated; gap /= 2 {
			cut := (gap / 2).Truncate(time.Millisecond)
			if cut == 0 || !k.try(func(s *scenario.Scenario) { closeGap(s, end, cut) }) {
				break
			}
			end -= cut
		}
	}
}

// closeGap removes some time that ends at end.
func closeGap(s *scenario.Scenario, end, cut time.Duration) {
	for i := range s.Faults {
		if f := &s.Faults[i]; f.When == "" && f.For != sim.Forever && f.At < end && f.At+f.For >= end {
			f.For -= cut
		}
	}
	for _, at := range moments(s) {
		if *at >= end {
			*at -= cut
		}
	}
}

// roundTimes gives each time as few digits as will do.
func (k *shrinker) roundTimes() {
	set(k, func(s *scenario.Scenario) *time.Duration { return &s.Calm }, 0)
	fields := func(s *scenario.Scenario) []*time.Duration {
		all := moments(s)
		for i := range s.Faults {
			f := &s.Faults[i]
			all = append(all, &f.After, &f.By, &f.For, &f.Every)
		}
		return all
	}
	for i := range fields(k.best) {
		exact := *fields(k.best)[i]
		for unit := time.Second; unit > time.Microsecond && exact != sim.Forever && exact%unit != 0; unit /= 10 {
			field := func(s *scenario.Scenario) *time.Duration { return fields(s)[i] }
			if down := exact.Truncate(unit); down > 0 && (set(k, field, down) || set(k, field, down+unit)) {
				break
			}
		}
	}
}
