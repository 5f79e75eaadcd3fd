package simtest_test

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/internal/testbed/unruly"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/simtest"
)

// TestCrowd is a user's test that shares its process with others, one that fuzzes and one that holds much memory.
func TestCrowd(t *testing.T) {
	name := os.Getenv(subjectVariable)
	if name == "" {
		t.Skip("only the other tests run it")
	}
	held := make([]byte, 128<<20)
	defer runtime.KeepAlive(held)
	done := make(chan struct{})
	go func() {
		sound := unruly.Target("sound")
		for {
			select {
			case <-done:
				return
			default:
				_, _ = scenario.Run(sound, scenario.New(sound), scenario.Probes{})
			}
		}
	}()
	defer close(done)

	target := unruly.Target(name)
	s := scenario.New(target)
	s.Seed, s.Workload.Think.Min, s.Workload.Think.Max, s.Workload.Operations = 3, 0, 0, 20
	if name == "log" || name == "leak" {
		s.Calm, s.Workload.Operations = 10*time.Hour, 5_000_000
	}
	simtest.Run(t, target, s)
}

func TestTheWatchdogTellsATestFromItsNeighbours(t *testing.T) {
	for name, want := range map[string]string{
		"slow":  "--- PASS: TestCrowd",
		"block": "FAIL hang: unruly.wait blocks (chan receive)",
		"loop":  "FAIL hang: an endless loop in or below unruly.(*node).Receive",
		"leak":  "FAIL memory: runaway memory in or below unruly.(*node).Receive",
		"log":   "UNKNOWN: the work needs more than 64 MB of memory",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSubject(t, "QUORUMSIM_HANG=300ms", "QUORUMSIM_MEMORY_MB=64")
			if name == "log" || name == "leak" {
				s.env = s.env[1:]
			}
			assert.Contains(t, s.run(name == "slow", name, "-test.run=^TestCrowd$", "-test.timeout=5m"), want)
		})
	}
}

func TestMemoryLeftByEarlierSeedsIsNotTheFaultOfALaterOne(t *testing.T) {
	s := newSubject(t, "QUORUMSIM_MEMORY_MB=64")
	assert.Contains(t, s.run(false, "litter", "-sim.seeds=1..500"), "UNKNOWN: the work needs more than 64 MB of memory")
}
