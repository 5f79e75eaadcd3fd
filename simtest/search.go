package simtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
	"github.com/quorumsim/quorumsim/scenario"
)

// A fuzzer is one call of Fuzz or Find.
type fuzzer struct {
	t         testing.TB
	target    *scenario.Target
	generator *explore.Generator
	campaign  explore.Campaign
	tally     explore.Tally
}

func newFuzzer(t testing.TB, target *scenario.Target, config Config) *fuzzer {
	t.Helper()
	g, err := explore.NewGenerator(target, config.Pins)
	must(t, err)
	z := &fuzzer{t: t, target: target, generator: g, campaign: explore.Campaign{For: config.For}}
	c := &z.campaign
	if config.Seeds == "" {
		c.First, c.Last = campaign.RandomStart(), scenario.MaxSeed
		c.For = cmp.Or(c.For, defaultBudget)
		demandTimeFor(t, c.For)
	} else {
		c.First, c.Last, err = campaign.ParseSeeds(config.Seeds)
		if err != nil {
			t.Fatalf("seeds %v", err)
		}
	}
	if c.For < 0 {
		t.Fatalf("a campaign cannot last %s", c.For)
	}
	return z
}

// demandTimeFor fails the test at once if go test would end it before a campaign is over.
func demandTimeFor(t testing.TB, budget time.Duration) {
	t.Helper()
	timed, ok := t.(interface{ Deadline() (time.Time, bool) })
	if !ok {
		return
	}
	deadline, set := timed.Deadline()
	if set && budget > time.Until(deadline) {
		t.Fatalf("go test would time out before a campaign of %s ends; add -timeout=0", budget)
	}
}

// tryKnown runs what has failed before.
func (z *fuzzer) tryKnown() *explore.Failure {
	z.t.Helper()
	for _, seed := range takeLeftSeeds(z.t.Name()) {
		fmt.Printf("simtest: the process ended while %s ran seed %d, which now runs first\nrerun: %s\n",
			text.Printable(z.t.Name()), seed, command(z.t.Name(), fmt.Sprint("-sim.seed=", seed)))
		if f := z.trySeed(seed); f != nil {
			return f
		}
	}
	return z.trySaved()
}

// runSeed makes one audited run, and returns its failure too if it has one.
func (z *fuzzer) runSeed(seed uint64) (*scenario.Scenario, *scenario.Result, *explore.Failure) {
	z.t.Helper()
	s, err := z.generator.Scenario(seed)
	must(z.t, err)
	tr := openTrail(z.t, seedTrail)
	tr.holdSeed(seed)
	r, err := runAudited(z.target, s)
	tr.close()
	must(z.t, err)
	if r.Verdict != scenario.Fail {
		return s, r, nil
	}
	return s, r, z.shrink(s, r.Violation.Check, r.Violation.Message)
}

// trySeed is for one seed among many, which need not have a verdict.
func (z *fuzzer) trySeed(seed uint64) *explore.Failure {
	z.t.Helper()
	_, _, f := z.runSeed(seed)
	return f
}

// demandSeed is for a seed that is the whole test.
func (z *fuzzer) demandSeed(seed uint64) *explore.Failure {
	z.t.Helper()
	s, r, f := z.runSeed(seed)
	if f == nil {
		demandPass(z.t, z.target, s, r)
	}
	return f
}

// auditedFirst is how many of a campaign's first seeds are audited, however short it is.
const auditedFirst = 4

// ballast keeps collections rare: a run leaves next to nothing behind, so there would be one every few runs.
// It is never touched, and so takes no real memory.
const ballast = 32 << 20

// search runs the campaign, and returns its first failure.
func (z *fuzzer) search() *explore.Failure {
	z.t.Helper()
	c := &z.campaign
	tr := openTrail(z.t, seedTrail)
	// This goes past the test's log, which is lost if the process dies.
	fmt.Printf("simtest: %s starts at seed %d; if it dies, %s has the seed\n", text.Printable(z.t.Name()), c.First, tr.path)
	c.Workers = []explore.Worker{&explore.Local{Generator: z.generator, Before: tr.holdSeed}}
	dropBallast := garbage.AddBallast(ballast)
	err := c.Run(z.t.Context(), &z.tally)
	dropBallast()
	if errors.Is(err, campaign.ErrCutShort) {
		fmt.Println(tr.whereabouts())
	} else {
		tr.close()
	}
	must(z.t, err)
	if len(z.tally.Groups) > 0 {
		f, err := distill.Unshrunk(z.target, z.tally.Groups[0])
		must(z.t, err)
		return z.shrink(f.Scenario, f.Check, f.Message)
	}
	return z.auditFirstSeeds()
}

func (z *fuzzer) auditFirstSeeds() *explore.Failure {
	z.t.Helper()
	for i := range min(z.tally.Runs, auditedFirst) {
		seed := z.campaign.First + uint64(i)
		if slices.Contains(z.tally.Unknown.Seeds, seed) {
			continue
		}
		if f := z.trySeed(seed); f != nil {
			return f
		}
	}
	return nil
}
