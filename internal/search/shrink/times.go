package shrink

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/search/generate"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// The passes that make a run shorter, and its times rounder.

// cutShort cuts a run that is far longer than usual down to a stretch in which it still fails. It tries the last
// moments before the failure first, which takes many seeds but is cheap, and then longer and longer stretches.
func (k *shrinker) cutShort() {
	usual := generate.UsualRun * k.result.Timeout
	if min(k.result.Simulated, k.result.Calm) <= 2*usual {
		return
	}
	end := min(failureTime(k.result)+k.result.Timeout, k.result.Calm)
	for length := usual; length < end; length *= 2 {
		seeds := max(int(seedsToCutShort*usual/length), 1)
		stillFails := k.tryUnder(seeds, func(s *scenario.Scenario) { keepStretch(s, end-length, end) })
		if stillFails {
			return
		}
	}
	k.tryUnder(1, func(s *scenario.Scenario) { keepStretch(s, 0, end) })
}

// failureTime returns when the harm was done. A history is judged only at the end of the run, which may be long after.
func failureTime(r *scenario.Result) (at time.Duration) {
	if !r.Violation.OfHistory || len(r.Violation.Operations) == 0 {
		return r.Simulated
	}
	for _, place := range r.Violation.Operations {
		at = max(at, r.History[place].End)
	}
	return at
}

// keepStretch leaves what begins between two times, and moves that to the start.
func keepStretch(s *scenario.Scenario, from, to time.Duration) {
	s.Calm = to - from
	inStretch := func(moved time.Duration) bool { return moved >= 0 && moved <= s.Calm }
	kept := false // A fault that follows another stays or goes with it.
	s.Faults = editAndFilter(s.Faults, func(f *faults.Fault) bool {
		lastsWholeRun := f.At == 0 && (f.For == 0 || f.For == sim.Forever)
		switch {
		case f.Then:
			f.At = max(f.At-from, 0)
		case lastsWholeRun:
			kept = true
		default:
			f.At -= from
			kept = inStretch(f.At)
		}
		return kept
	})
	s.Workload.List = editAndFilter(s.Workload.List, func(op *workload.Op) bool {
		op.At -= from
		return inStretch(op.At)
	})
}

// startTimes returns every field that says when something begins.
func startTimes(s *scenario.Scenario) []*time.Duration {
	fields := []*time.Duration{&s.Calm}
	for i := range s.Faults {
		fields = append(fields, &s.Faults[i].At)
	}
	for i := range s.Workload.List {
		fields = append(fields, &s.Workload.List[i].At)
	}
	return fields
}

// allTimes returns those, and every field that says how long something takes.
func allTimes(s *scenario.Scenario) []*time.Duration {
	fields := startTimes(s)
	for i := range s.Faults {
		f := &s.Faults[i]
		fields = append(fields, &f.After, &f.By, &f.For, &f.Every)
	}
	return fields
}

// shortenTimes narrows the gaps in which nothing begins, from the last to the first.
func (k *shrinker) shortenTimes() {
	times := []time.Duration{0}
	for _, at := range startTimes(k.best) {
		times = append(times, *at)
	}
	slices.Sort(times)
	for i := len(times) - 1; i > 0; i-- {
		k.narrowGap(times[i-1], times[i])
	}
}

// narrowGap halves a gap for as long as the run still fails. One of half a time-out or less is not worth the runs.
func (k *shrinker) narrowGap(start, end time.Duration) {
	for gap := end - start; gap > k.result.Timeout/2 && end <= k.result.Simulated; gap /= 2 {
		cut := (gap / 2).Truncate(time.Millisecond)
		if cut == 0 {
			return
		}
		stillFails := k.try(func(s *scenario.Scenario) { removeTime(s, end, cut) })
		if !stillFails {
			return
		}
		end -= cut
	}
}

// removeTime takes out so much time just before end. Faults that span it get shorter, and all that follows comes sooner.
func removeTime(s *scenario.Scenario, end, cut time.Duration) {
	for i := range s.Faults {
		f := &s.Faults[i]
		hasSetTimes := f.When == "" && f.For != sim.Forever
		if hasSetTimes && f.At < end && f.At+f.For >= end {
			f.For -= cut
		}
	}
	for _, at := range startTimes(s) {
		if *at >= end {
			*at -= cut
		}
	}
}

// roundTimes gives each time as few digits as will do.
func (k *shrinker) roundTimes() {
	trySetting(k, func(s *scenario.Scenario) *time.Duration { return &s.Calm }, 0)
	for i := range allTimes(k.best) {
		k.round(func(s *scenario.Scenario) *time.Duration { return allTimes(s)[i] })
	}
}

// round tries a time in whole seconds, then in tenths and so on: first rounded down, then up.
func (k *shrinker) round(field func(*scenario.Scenario) *time.Duration) {
	exact := *field(k.best)
	if exact == sim.Forever {
		return
	}
	for unit := time.Second; unit > time.Microsecond && exact%unit != 0; unit /= 10 {
		down := exact.Truncate(unit)
		if down <= 0 {
			continue
		}
		rounded := trySetting(k, field, down) || trySetting(k, field, down+unit)
		if rounded {
			return
		}
	}
}
