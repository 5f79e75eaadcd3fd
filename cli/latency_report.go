package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/failover"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A latencyReport is what latency prints.
type latencyReport struct {
	Verdict scenario.Verdict `json:"verdict"`
	Series  []seriesReport   `json:"series"`

	shared      []string
	particulars []string
}

// A seriesReport counts unfinished trials at the limit, and names in LowerBounds the figures that this touches.
type seriesReport struct {
	Name        string   `json:"name"`
	Target      string   `json:"target"`
	Setup       []string `json:"setup"`
	Trials      int      `json:"trials"`
	Unfinished  int      `json:"unfinished"`
	Mean        float64  `json:"mean_ms"`
	P50         float64  `json:"p50_ms"`
	P95         float64  `json:"p95_ms"`
	P99         float64  `json:"p99_ms"`
	Max         float64  `json:"max_ms"`
	Limit       float64  `json:"limit_ms"`
	LowerBounds []string `json:"lower_bounds"`
	// Intervals have 95% confidence. An upper end that is not known is null.
	Intervals   map[string][2]*float64 `json:"intervals"`
	Epochs      float64                `json:"mean_epochs"`
	Published   float64                `json:"published_p50_ms,omitempty"`
	SlowestSeed uint64                 `json:"slowest_seed"`
	File        string                 `json:"file"`
	Check       string                 `json:"check,omitempty"`
	Message     string                 `json:"message,omitempty"`

	series    *latency.Series
	estimates [len(statistics)]latency.Estimate
}

var statistics = [...]string{"mean", "p50", "p95", "p99", "max"}

func newLatencyReport(series []*latency.Series) *latencyReport {
	r := &latencyReport{Verdict: scenario.Pass, shared: failover.SharedFacts(series...), particulars: failover.Particulars(series...)}
	for _, s := range series {
		r.Series = append(r.Series, newSeriesReport(s))
		if s.Count(latency.Failed) > 0 {
			r.Verdict = scenario.Fail
		} else if s.Count(latency.Unsteady) == len(s.Trials) && r.Verdict == scenario.Pass {
			r.Verdict = scenario.Unknown
		}
	}
	return r
}

func newSeriesReport(s *latency.Series) seriesReport {
	sum, slowest := s.Summary(), s.Slowest()
	r := seriesReport{
		Name: s.Name, Target: s.Target.Name, Setup: failover.Facts(&s.Setup), Trials: sum.Trials, Unfinished: sum.Unfinished,
		Limit: failover.Milliseconds(s.Setup.Limit), LowerBounds: []string{}, Intervals: map[string][2]*float64{}, Epochs: sum.Epochs,
		SlowestSeed: slowest.Seed, Check: slowest.Check, Message: slowest.Message,
		series: s, estimates: [...]latency.Estimate{sum.Mean, sum.P50, sum.P95, sum.P99, sum.Max},
	}
	for i, field := range [...]*float64{&r.Mean, &r.P50, &r.P95, &r.P99, &r.Max} {
		e, key := r.estimates[i], statistics[i]+"_ms"
		*field = failover.Milliseconds(e.AtLeast)
		if e.Value == sim.Forever {
			r.LowerBounds = append(r.LowerBounds, key)
		}
		interval := [2]*float64{new(failover.Milliseconds(e.Low))}
		if e.High != sim.Forever {
			interval[1] = new(failover.Milliseconds(e.High))
		}
		if field != &r.Max {
			r.Intervals[key] = interval
		}
	}
	if s.Source != nil {
		for _, q := range s.Source.Published {
			if q.Share == 50*sim.Percent {
				r.Published = failover.Milliseconds(q.Time)
			}
		}
	}
	return r
}

func (a *app) tellFatal(f *fatalTrial) error {
	v := &f.Violation
	if a.json {
		lost := seriesReport{Name: f.series, SlowestSeed: f.Seed, Check: v.Check, Message: v.Message}
		return cmp.Or[error](printJSON(a, latencyReport{Verdict: scenario.Fail, Series: []seriesReport{lost}}), exitViolation)
	}
	a.tell(&outcome{Verdict: scenario.Fail, Check: v.Check, Message: v.Message, Seed: f.Seed})
	fmt.Fprintf(a.stdout, "to repeat this trial of %s, add --seed %d --trials 1\n", text.Printable(f.series), f.Seed)
	return exitViolation
}

func (a *app) tellLatency(r *latencyReport) error {
	for _, line := range slices.Concat([]string{strings.Join(r.shared, ", ")}, r.particulars) {
		fmt.Fprintln(a.stdout, text.Printable(line))
	}
	fmt.Fprint(a.stdout, "milliseconds, with 95% confidence intervals\n\n")
	width, epochs := len("series"), r.Series[0].series.Target.Words.OrDefault().Epoch
	for _, s := range r.Series {
		width = max(width, utf8.RuneCountInString(text.Printable(s.Name)))
		if s.series.Target.Words.OrDefault().Epoch != epochs {
			epochs = "epoch"
		}
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 0, ' ', tabwriter.AlignRight)
	row := func(name string, cells ...string) {
		fmt.Fprintf(table, "%-*s\t  %s\t\n", width, text.Printable(name), strings.Join(cells, "\t  "))
	}
	head := slices.Concat([]string{"trials", "unfinished"}, statistics[:], []string{text.Printable(epochs) + "s"})
	if r.Series[0].Published > 0 {
		head = append(head, "published p50")
	}
	row("series", head...)
	for _, s := range r.Series {
		row(s.Name, s.cells()...)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout)
	for _, s := range r.Series {
		a.tellSlowest(&s, r.shared)
	}
	return nil
}

func (r *seriesReport) cells() []string {
	cells := []string{text.Number(r.Trials), text.Number(r.Unfinished)}
	for i, e := range r.estimates {
		switch value := tableTime(e.AtLeast); {
		case e.Value == sim.Forever:
			cells = append(cells, ">"+value)
		case statistics[i] == "max" || e.Low == 0 && e.High == sim.Forever:
			cells = append(cells, value)
		default:
			cells = append(cells, fmt.Sprintf("%s (%s-%s)", value, tableTime(e.Low), tableTime(e.High)))
		}
	}
	cells = append(cells, fmt.Sprintf("%.2f", r.Epochs))
	if r.Published > 0 {
		cells = append(cells, tableTime(time.Duration(r.Published*float64(time.Millisecond))))
	}
	return cells
}

// tableTime writes at least three digits of a number of milliseconds.
func tableTime(d time.Duration) string {
	switch ms := failover.Milliseconds(d); {
	case d == sim.Forever:
		return "?"
	case ms < 10:
		return fmt.Sprintf("%.2f", ms)
	case ms < 100:
		return fmt.Sprintf("%.1f", ms)
	}
	return text.Number(d.Round(time.Millisecond).Milliseconds())
}

func (a *app) tellSlowest(r *seriesReport, shared []string) {
	name := text.Printable(r.Name)
	if own := failover.OwnOptions(r.series, shared); own != nil {
		name += " (" + text.Printable(strings.Join(own, ", ")) + ")"
	}
	if failed := r.series.Count(latency.Failed); failed > 0 {
		fmt.Fprintf(a.stdout, "%s %s: %s (seed %d; %s of %s failed)\n", a.verdictWord(scenario.Fail),
			text.Printable(r.Check), text.Printable(r.Message), r.SlowestSeed, text.Count(failed, "trial"), name)
	}
	if unsteady := r.series.Count(latency.Unsteady); unsteady > 0 {
		fmt.Fprintf(a.stdout, "%s of %s lost no leader, for the cluster never served a write and kept a leader that it reported\n",
			text.Count(unsteady, "trial"), name)
	}
	if r.File != "" {
		fmt.Fprintf(a.stdout, "slowest of %s: %s\n", name, a.command("replay", r.File, "--trace"))
	}
}
