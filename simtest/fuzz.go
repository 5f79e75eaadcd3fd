package simtest

import (
	"testing"
	"time"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/scenario"
)

// Config says what to fuzz, and for how long. The zero value is one second from a random seed.
type Config struct {
	// For and Seeds, such as "1..5000", are the budget. With both, the first to run out ends the campaign.
	// Seeds alone makes a test that does the same on every machine. If a flag sets either, neither counts.
	For   time.Duration
	Seeds string
	// Pins are the choices that are not left to the seed.
	Pins Pins
	// Reach names what at least one run must reach: a mark, "fault crash", "leader change" or anything else in the
	// coverage that `go test -v` prints. That some operation completes is always demanded.
	Reach []string
}

// Pins fix the size of the cluster, options, kinds of fault and so on, as the flags of simrun fuzz do.
type Pins = explore.Pins

const defaultBudget = time.Second

// Fuzz replays the failures that are saved in testdata/TEST, each also under nearby seeds, and then runs a campaign.
// It shrinks and saves a failure, and fails the test with its story and the command that runs it again.
// A campaign that tested nothing, or did not reach what it must, fails the test too.
//
// Call it once in a test or subtest, whose name tells its saved failures from others'.
func Fuzz(t testing.TB, target *scenario.Target, config Config) {
	t.Helper()
	if flags.replay != "" {
		s, r := replay(t, target, flags.replay)
		demandPass(t, target, s, r)
		return
	}
	budget, seeds := askedFor()
	if budget != "" || seeds != "" {
		config.For = parseBudget(t, budget)
		config.Seeds = seeds
	}
	z := newFuzzer(t, target, config)
	single := seeds != "" && z.campaign.First == z.campaign.Last
	if single {
		z.failOn(z.demandSeed(z.campaign.First))
		return
	}
	if flags.trace || flags.breakAt != 0 {
		t.Fatal("-sim.trace and -sim.break are for one run: add -sim.seed=N or -sim.replay=FILE")
	}
	z.failOn(z.tryKnown())
	z.failOn(z.search())
	z.demandDeclaredMessages()
	z.demandCoverage(config.Reach)
}

// Find is the opposite of [Fuzz], for a test that a known bug is found: it returns the first failure, shrunk,
// and fails the test if there is none. It saves nothing, and the flags do not change it.
func Find(t testing.TB, target *scenario.Target, config Config) *explore.Failure {
	t.Helper()
	z := newFuzzer(t, target, config)
	f := z.search()
	if f == nil {
		t.Fatalf("no failure in %s", z.summary())
	}
	t.Logf("found, as it should be:\n%s", z.tell(f))
	return f
}

func parseBudget(t testing.TB, value string) time.Duration {
	t.Helper()
	if value == "" {
		return 0
	}
	budget, err := time.ParseDuration(value)
	if err != nil || budget <= 0 {
		t.Fatalf("-sim.for %.40q is not a time such as 30s", value)
	}
	return budget
}
