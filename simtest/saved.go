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
		t.Fatalf("\n%sin %s\nrerun: %s", explain(target, s, r.Violation.Check, r.Violation.Message, s.Seed), path, command(t.Name(), "-sim.replay="+path))
	}
	t.Logf("replayed %s", path)
	return s, r
}

// replaySaved demands a pass. A failure whose bug is mended may now serve no client, though, and has still done its job.
func (h *hunt) replaySaved(path string) *scenario.Scenario {
	h.t.Helper()
	s, r := replay(h.t, h.target, path)
	if r.Empty() && s.Recorded.Check != "" {
		h.t.Logf("it no longer fails %s\n%s", text.Printable(s.Recorded.Check), scope(s, r))
	} else {
		demandPass(h.t, h.target, s, r)
	}
	return s
}

// trySaved replays every saved failure, and returns a failure that one of them makes under a nearby seed.
func (h *hunt) trySaved() *explore.Failure {
	h.t.Helper()
	dir := savedIn(h.t.Name())
	entries, err := os.ReadDir(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		must(h.t, err)
	}
	var saved []*scenario.Scenario
	for _, entry := range entries {
		if kind := strings.ToLower(filepath.Ext(entry.Name())); kind == ".yaml" || kind == ".yml" {
			saved = append(saved, h.replaySaved(filepath.Join(dir, entry.Name())))
		}
	}
	for _, s := range saved {
		if r := h.tryNearby(s); r != nil {
			h.t.Logf("a saved failure passes under its own seed, but not under seed %d", s.Seed)
			return h.shrink(s, r.Violation.Check, r.Violation.Message)
		}
	}
	return nil
}

// tryNearby moves a scenario's seed on until it fails, and returns that result or nil.
func (h *hunt) tryNearby(s *scenario.Scenario) (failed *scenario.Result) {
	h.t.Helper()
	tr := openTrail(h.t, scenarioTrail)
	s.Recorded = scenario.Recorded{}
	for tried, events := 0, 0; failed == nil && tried < nearbySeeds && events < nearbyEvents; tried++ {
		s.Seed = (s.Seed + 1) & scenario.MaxSeed
		tr.holdScenario(h.target, s)
		r, err := scenario.Run(h.target, s, scenario.Probes{})
		if err != nil { // The target's Setup may refuse a seed.
			continue
		}
		if events += r.Events; r.Verdict == scenario.Fail {
			failed = audit.Run(h.target, s, r)
		}
	}
	tr.close()
	return failed
}
