package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/scenario"
)

// A summary is what fuzz and merge report.
type summary struct {
	Verdict   scenario.Verdict   `json:"verdict"`
	Reason    string             `json:"reason,omitempty"`
	Target    string             `json:"target"`
	FirstSeed uint64             `json:"first_seed"`
	Runs      int64              `json:"runs"`
	Unknown   int64              `json:"unknown"`
	Events    int64              `json:"events"`
	Messages  int64              `json:"messages"`
	Simulated float64            `json:"simulated_seconds"`
	CPU       float64            `json:"cpu_seconds"`
	Reached   map[string]float64 `json:"reached"`
	Failures  []failureSummary   `json:"failures"`
}

type failureSummary struct {
	Check   string   `json:"check"`
	Message string   `json:"message"`
	Count   int64    `json:"count"`
	Seeds   []uint64 `json:"seeds"`
	File    string   `json:"file"`

	outcome *outcome
}

const reportedSeeds = 100

func newSummary(g *explore.Generator, first uint64, t *explore.Tally) *summary {
	s := &summary{
		Target: g.Target.Name, FirstSeed: first, Runs: t.Runs, Unknown: t.Unknown.Count, Events: t.Events, Messages: t.Messages,
		Simulated: float64(t.Simulated) / 1e6, CPU: t.CPU.Seconds(), Failures: []failureSummary{},
	}
	s.Verdict, s.Reason = t.Verdict()
	s.Reached = campaign.Coverage{Target: g.Target, Runs: t.Runs, Reached: t.Reached}.Shares()
	return s
}

// inconclusive keeps a summary of an incomplete campaign from saying that it passed.
func (s *summary) inconclusive(reason string) {
	s.Reason = reason
	if s.Verdict == scenario.Pass {
		s.Verdict = scenario.Unknown
	}
}

// finish shrinks and saves a campaign's failures, and reports it. After an interruption it only saves them.
func (a *app) finish(ctx context.Context, g *explore.Generator, tally *explore.Tally, s *summary, how saving) error {
	w := a.newWorker(g.Target, g.Pins)
	defer w.Close()
	var shrinker distill.Shrinker
	if !how.noShrink && len(tally.Groups) > 0 && ctx.Err() == nil {
		shrinker = lenientShrinker{w}.Shrink
		fmt.Fprintf(a.stderr, "seed %d fails; shrinking\n", tally.Groups[0].Seeds[0])
	}
	failures, err := distill.Failures(ctx, g.Target, shrinker, tally)
	if err != nil {
		return err
	}
	var unsaved error
	for _, f := range failures {
		o := w.tellFailure(ctx, f)
		o.Seed, o.Story = f.Seed, append(o.Story, footnote(f)...)
		if f.Scenario != nil {
			f.Scenario = withSource(g.Target, f.Scenario, how.out)
		}
		file, err := distill.Save(g.Target, f, how.out)
		if err != nil {
			file, unsaved = "", cmp.Or(unsaved, err)
		}
		s.Failures = append(s.Failures, failureSummary{f.Check, o.Message, f.Count, f.Seeds[:min(len(f.Seeds), reportedSeeds)], file, o})
	}
	if ctx.Err() != nil {
		s.Reason = cmp.Or(s.Reason, "interrupted: this covers only the runs so far")
	}
	if a.json {
		err = printJSON(a, s)
	} else {
		a.tellSummary(g, tally, s)
	}
	if ctx.Err() != nil {
		return cmp.Or[error](err, unsaved, exitInterrupted)
	}
	return cmp.Or(err, unsaved, statusOf(s.Verdict))
}

// tellFailure runs a failure's scenario for its story. If that shows the real cause to be nondeterminism, it renames the failure.
func (w *worker) tellFailure(ctx context.Context, f *explore.Failure) *outcome {
	if f.Scenario == nil {
		why := "there is no scenario: the shards have only seeds, which do not fail so in this build; merge with the one that made them"
		return &outcome{Verdict: scenario.Fail, Check: f.Check, Message: f.Message, Story: []string{why}}
	}
	bare := bareOutcome(f.Scenario, f.Check, f.Message)
	if !distill.Replayable(w.target, f.Check) {
		return bare
	}
	told, err := w.inspect(ctx, f.Scenario, inspection{})
	switch {
	case err != nil || told.Verdict == scenario.Unknown:
		return bare
	case told.Check != f.Check && distill.Replayable(w.target, told.Check):
		bare.Story = []string{"its scenario does not fail that check in this build"}
		return bare
	}
	f.Check = told.Check
	f.Scenario.Recorded.Check = told.Check
	return told
}

// A lenientShrinker lets no trouble of the machine cost a campaign its failures.
type lenientShrinker struct{ *worker }

// Shrink reports such trouble as a death, after which a failure is saved as it was drawn.
func (w lenientShrinker) Shrink(ctx context.Context, s *scenario.Scenario) (*explore.Shrunk, error) {
	shrunk, err := w.worker.Shrink(ctx, s)
	if reason := noVerdict(err); reason != "" {
		w.noteOnce("a failure was not shrunk: " + reason)
		return nil, &campaign.Death{Seed: s.Seed, Unknown: reason}
	}
	return shrunk, err
}

// footnote returns the line, if any, that says what shrinking did and which seeds fail alike.
// With the longest story there is room for only one.
func footnote(f *explore.Failure) []string {
	var notes []string
	if f.Shrunk != nil {
		notes = append(notes, f.Shrunk.String())
	}
	if f.Count > 1 {
		notes = append(notes, text.Count(f.Count, "seed")+" fail this way: "+firstSeeds(f.Seeds))
	}
	if notes == nil {
		return nil
	}
	return []string{strings.Join(notes, "; ")}
}

func (a *app) tellSummary(g *explore.Generator, tally *explore.Tally, s *summary) {
	for _, f := range s.Failures {
		a.tell(f.outcome)
		if f.File != "" {
			a.tellReplay("replay", f.File)
		}
		fmt.Fprintln(a.stdout)
	}
	perSecond := func(n int64) string { return text.Number(int64(float64(n) / max(s.CPU, 1e-6))) }
	fmt.Fprintf(a.stdout, "%s %s: %s from seed %d, %s in %.2f CPU seconds\n",
		a.verdictWord(s.Verdict), text.Printable(s.Target), text.Count(s.Runs, "run"), s.FirstSeed,
		text.Count(int64(s.Simulated), "simulated second"), s.CPU)
	if s.Reason != "" {
		fmt.Fprintln(a.stdout, text.Printable(s.Reason))
	} else if s.Unknown > 0 {
		fmt.Fprintf(a.stdout, "%s got no verdict: %s; in the first, %s\n",
			text.Count(s.Unknown, "run"), firstSeeds(tally.Unknown.Seeds), text.Printable(tally.Unknown.Message))
	}
	if s.Verdict == scenario.Fail && s.Runs == int64(s.Failures[0].Seeds[0]-s.FirstSeed+1) {
		return // It stopped at its first failure, and that is the news.
	}
	fmt.Fprintf(a.stdout, "speed: %s runs, %s messages and %s events per CPU second\n",
		perSecond(s.Runs), perSecond(s.Messages), perSecond(s.Events))
	fmt.Fprint(a.stdout, tally.Coverage(g.Target))
}

func firstSeeds(seeds []uint64) string {
	const shown = 5
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(seeds[:min(len(seeds), shown)]), "[]"), " ", ", ")
	if len(seeds) > shown {
		list += ", …"
	}
	return list
}

// verdictWord returns PASS, FAIL or UNKNOWN, in colour on a terminal unless NO_COLOR is set.
func (a *app) verdictWord(v scenario.Verdict) string {
	word := strings.ToUpper(string(v))
	if !isTerminal(a.stdout) || os.Getenv("NO_COLOR") != "" {
		return word
	}
	colour := map[scenario.Verdict]string{scenario.Pass: "32", scenario.Fail: "31", scenario.Unknown: "33"}[v]
	return "\x1b[1;" + colour + "m" + word + "\x1b[0m"
}
