package primarybackup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/examples/primarybackup"
	"github.com/quorumsim/quorumsim/simtest"
)

// Run it with -v for the story. With Fuzz in place of Find, it fails as a test of your own would.
func TestShippingBeforeTheSyncMakesReplicasDiffer(t *testing.T) {
	failure := simtest.Find(t, primarybackup.Target, simtest.Config{Seeds: "1..10000"})
	assert.Equal(t, checkers.Agreement, failure.Check)
	assert.LessOrEqual(t, len(failure.Scenario.Faults), 3)

	failure.Scenario.Options = map[string]string{"sync-first": "true"}
	simtest.Run(t, primarybackup.Target, failure.Scenario)
}

func TestTheBugNeedsAWriteToBeLost(t *testing.T) {
	pins := simtest.Pins{Faults: []string{"-crash", "-disk-error"}}
	simtest.Fuzz(t, primarybackup.Target, simtest.Config{Seeds: "1..200", Pins: pins})
}

func TestSyncingFirstIsSafe(t *testing.T) {
	pins := simtest.Pins{Options: map[string]string{"sync-first": "true"}}
	simtest.Fuzz(t, primarybackup.Target, simtest.Config{Seeds: "1..500", Pins: pins, Reach: []string{"unsynced write lost"}})
}
