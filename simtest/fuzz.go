package simtest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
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
		config.For, config.Seeds = parseBudget(t, budget), seeds
	}
	h := newHunt(t, target, config)
	single := seeds != "" && h.campaign.First == h.campaign.Last
	if !single && (flags.trace || flags.breakAt != 0) {
		t.Fatal("-sim.trace and -sim.break are for one run: add -sim.seed=N or -sim.replay=FILE")
	}
	var f *explore.Failure
	if single {
		f = h.demandSeed(h.campaign.First)
	} else if f = h.tryKnown(); f == nil {
		f = h.search()
	}
	if f != nil {
		h.condemn(f)
	}
	if !single {
		h.demandAim()
		h.demandCoverage(config.Reach)
	}
}

// Find is the opposite of [Fuzz], for a test that a known bug is found: it returns the first failure, shrunk,
// and fails the test if there is none. It saves nothing, and the flags do not change it.
func Find(t testing.TB, target *scenario.Target, config Config) *explore.Failure {
	t.Helper()
	h := newHunt(t, target, config)
	f := h.search()
	if f == nil {
		t.Fatalf("no failure in %s", h.summary())
	}
	t.Logf("found, as it should be:\n%s", h.tell(f))
	return f
}

func parseBudget(t testing.TB, value string) time.Duration {
	t.Helper()
	budget, err := time.ParseDuration(cmp.Or(value, "0"))
	if err != nil || budget <= 0 && value != "" {
		t.Fatalf("-sim.for %.40q is not a time such as 30s", value)
	}
	return budget
}

// A hunt is one call of Fuzz or Find.
type hunt struct {
	t         testing.TB
	target    *scenario.Target
	generator *explore.Generator
	campaign  explore.Campaign
	tally     explore.Tally
}

func newHunt(t testing.TB, target *scenario.Target, config Config) *hunt {
	t.Helper()
	g, err := explore.NewGenerator(target, config.Pins)
	must(t, err)
	h := &hunt{t: t, target: target, generator: g, campaign: explore.Campaign{For: config.For}}
	c := &h.campaign
	if config.Seeds == "" {
		c.First, c.Last, c.For = campaign.RandomStart(), scenario.MaxSeed, cmp.Or(c.For, defaultBudget)
	} else if c.First, c.Last, err = campaign.ParseSeeds(config.Seeds); err != nil {
		t.Fatalf("seeds %v", err)
	}
	if c.For < 0 {
		t.Fatalf("a campaign cannot last %s", c.For)
	}
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, set := timed.Deadline(); set && c.For > time.Until(deadline) && config.Seeds == "" {
			t.Fatalf("go test would time out before a campaign of %s ends; add -timeout=0", c.For)
		}
	}
	return h
}

// tryKnown runs what has failed before.
func (h *hunt) tryKnown() *explore.Failure {
	h.t.Helper()
	for _, seed := range takeLeftSeeds(h.t.Name()) {
		fmt.Printf("simtest: the process ended while %s ran seed %d, which now runs first\nrerun: %s\n",
			text.Printable(h.t.Name()), seed, command(h.t.Name(), fmt.Sprint("-sim.seed=", seed)))
		if f := h.trySeed(seed); f != nil {
			return f
		}
	}
	return h.trySaved()
}

// runSeed makes one audited run, and returns its failure too if it has one.
func (h *hunt) runSeed(seed uint64) (*scenario.Scenario, *scenario.Result, *explore.Failure) {
	h.t.Helper()
	s, err := h.generator.Scenario(seed)
	must(h.t, err)
	tr := openTrail(h.t, seedTrail)
	tr.holdSeed(seed)
	r, err := runAudited(h.target, s)
	tr.close()
	must(h.t, err)
	if r.Verdict != scenario.Fail {
		return s, r, nil
	}
	return s, r, h.shrink(s, r.Violation.Check, r.Violation.Message)
}

// trySeed is for one seed among many, which need not have a verdict.
func (h *hunt) trySeed(seed uint64) *explore.Failure {
	h.t.Helper()
	_, _, f := h.runSeed(seed)
	return f
}

// demandSeed is for a seed that is the whole test.
func (h *hunt) demandSeed(seed uint64) *explore.Failure {
	h.t.Helper()
	s, r, f := h.runSeed(seed)
	if f == nil {
		demandPass(h.t, h.target, s, r)
	}
	return f
}

// auditedFirst is how many of a campaign's first seeds are audited, however short it is.
const auditedFirst = 4

// ballast keeps collections rare: a run leaves next to nothing behind, so there would be one every few runs.
// It is never touched, and so takes no real memory.
const ballast = 32 << 20

// search runs the campaign, and returns its first failure.
func (h *hunt) search() *explore.Failure {
	h.t.Helper()
	c := &h.campaign
	tr := openTrail(h.t, seedTrail)
	// This goes past the test's log, which is lost if the process dies.
	fmt.Printf("simtest: %s starts at seed %d; if it dies, %s has the seed\n", text.Printable(h.t.Name()), c.First, tr.path)
	c.Workers = []explore.Worker{&explore.Local{Generator: h.generator, Before: tr.holdSeed}}
	dropBallast := garbage.AddBallast(ballast)
	err := c.Run(h.t.Context(), &h.tally)
	dropBallast()
	if errors.Is(err, campaign.ErrCutShort) {
		fmt.Println(tr.whereabouts())
	} else {
		tr.close()
	}
	must(h.t, err)
	if len(h.tally.Groups) > 0 {
		f, err := distill.Unshrunk(h.target, h.tally.Groups[0])
		must(h.t, err)
		return h.shrink(f.Scenario, f.Check, f.Message)
	}
	for i := range min(h.tally.Runs, auditedFirst) {
		if seed := c.First + uint64(i); !slices.Contains(h.tally.Unknown.Seeds, seed) {
			if f := h.trySeed(seed); f != nil {
				return f
			}
		}
	}
	return nil
}

// shrink returns a failing scenario as a failure, made small if it fails the same way each time.
func (h *hunt) shrink(s *scenario.Scenario, check, message string) *explore.Failure {
	h.t.Helper()
	s.Recorded = scenario.Recorded{Check: check}
	f := &explore.Failure{Check: check, Message: message, Count: 1, Seeds: []uint64{s.Seed}, Seed: s.Seed, Scenario: s}
	if !distill.Replayable(check) {
		return f
	}
	tr := openTrail(h.t, scenarioTrail)
	tr.holdScenario(h.target, s)
	shrunk, err := explore.Shrink(h.t.Context(), h.target, s)
	if err == nil {
		f.Scenario, f.Shrunk = shrunk.Scenario, shrunk
	} else {
		s.Recorded.Check = checkers.Determinism // The audit then looks harder.
	}
	r, err := scenario.Run(h.target, f.Scenario, scenario.Probes{})
	if err == nil {
		if r = audit.Run(h.target, f.Scenario, r); r.Violation != nil {
			f.Check, f.Message = r.Violation.Check, r.Violation.Message
		}
	}
	tr.close()
	f.Scenario.Recorded.Check = f.Check
	return f
}

func (h *hunt) tell(f *explore.Failure) string {
	told := explain(h.target, f.Scenario, f.Check, f.Message, f.Seed)
	if f.Shrunk != nil {
		told += f.Shrunk.String() + "\n"
	}
	return told + listing(h.target, f.Scenario)
}

// condemn saves a failure and fails the test.
func (h *hunt) condemn(f *explore.Failure) {
	h.t.Helper()
	path, err := distill.Save(h.target, f, savedIn(h.t.Name()))
	if err != nil {
		h.t.Fatalf("\n%snot saved: %v\nrerun: %s", h.tell(f), err, command(h.t.Name(), fmt.Sprint("-sim.seed=", f.Seed)))
	}
	h.t.Fatalf("\n%ssaved as %s\nrerun: %s", h.tell(f), path, command(h.t.Name(), "-sim.replay="+path))
}

func (h *hunt) summary() string {
	return fmt.Sprintf("%s of %s from seed %d, with %s\n%s", text.Count(h.tally.Runs, "run"), text.Printable(h.target.Name),
		h.campaign.First, text.Count(h.tally.Messages, "message"), strings.TrimSuffix(h.tally.Coverage(h.target), "\n"))
}

func (h *hunt) demandCoverage(reach []string) {
	h.t.Helper()
	if verdict, reason := h.tally.Verdict(); verdict != scenario.Pass {
		h.t.Fatalf("\nUNKNOWN: %s\n%s", text.Printable(reason), h.summary())
	}
	reached := slices.Sorted(maps.Keys(h.tally.Reached))
	var missed []string
	for _, name := range reach {
		if !slices.Contains(reached, text.Spelling(name, reached)) {
			missed = append(missed, fmt.Sprintf("%q", name))
		}
	}
	if missed != nil {
		h.t.Fatalf("\nUNKNOWN: no run reached %s\n%s", strings.Join(missed, " or "), h.summary())
	}
	h.t.Logf("PASS %s", h.summary())
}
