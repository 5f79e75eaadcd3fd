package simtest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/scenario"
)

// A change to the code shifts every message a little, and a saved failure may then miss the bug by a hair.
// So it is also run under the seeds that follow its own, until they or the events are used up.
const (
	nearbySeeds  = 200
	nearbyEvents = 200_000
)

func savedIn(test string) string { return filepath.Join("testdata", stem(test)) }

// replay runs a scenario file, and fails the test if it fails.
func replay(t testing.TB, target *scenario.Target, path string) (*scenario.Scenario, *scenario.Result) {
	t.Helper()
	_, s, err := scenario.Load(path, target)
	must(t, err)
	r := runHeld(t, target, s)
	if r.Verdict == scenario.Fail {
		story := explain(target, s, r.Violation.Check, r.Violation.Message, s.Seed)
		t.Fatalf("\n%sin %s\nrerun: %s", story, path, command(t.Name(), "-sim.replay="+path))
	}
	t.Logf("replayed %s", path)
	return s, r
}

// replaySaved demands a pass. A failure whose bug is mended may now serve no client, though, and has still done its job.
func (z *fuzzer) replaySaved(path string) *scenario.Scenario {
	z.t.Helper()
	s, r := replay(z.t, z.target, path)
	if r.Empty() && s.Recorded.Check != "" {
		z.t.Logf("it no longer fails %s\n%s", text.Printable(s.Recorded.Check), scope(s, r))
	} else {
		demandPass(z.t, z.target, s, r)
	}
	return s
}

// trySaved replays every saved failure, and returns a failure that one of them makes under a nearby seed.
func (z *fuzzer) trySaved() *explore.Failure {
	z.t.Helper()
	dir := savedIn(z.t.Name())
	entries, err := os.ReadDir(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		must(z.t, err)
	}
	var saved []*scenario.Scenario
	for _, entry := range entries {
		if kind := strings.ToLower(filepath.Ext(entry.Name())); kind == ".yaml" || kind == ".yml" {
			saved = append(saved, z.replaySaved(filepath.Join(dir, entry.Name())))
		}
	}
	for _, s := range saved {
		if r := z.tryNearby(s); r != nil {
			z.t.Logf("a saved failure passes under its own seed, but not under seed %d", s.Seed)
			return z.shrink(s, r.Violation.Check, r.Violation.Message)
		}
	}
	return nil
}

// tryNearby moves a scenario's seed on until it fails, and returns that result or nil.
func (z *fuzzer) tryNearby(s *scenario.Scenario) (failed *scenario.Result) {
	z.t.Helper()
	tr := openTrail(z.t, scenarioTrail)
	s.Recorded = scenario.Recorded{}
	for tried, events := 0, 0; failed == nil && tried < nearbySeeds && events < nearbyEvents; tried++ {
		s.Seed = (s.Seed + 1) & scenario.MaxSeed
		tr.holdScenario(z.target, s)
		r, err := scenario.Run(z.target, s, scenario.Probes{})
		if err != nil { // The target's Setup may refuse a seed.
			continue
		}
		events += r.Events
		if r.Verdict == scenario.Fail {
			failed = audit.Run(z.target, s, r)
		}
	}
	tr.close()
	return failed
}
