package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// An inspection says what to make of one run, besides its verdict. It travels to the child that makes the run.
type inspection struct {
	Trace bool
}

func (how *inspection) addFlags(c *cobra.Command) {
	c.Flags().BoolVar(&how.Trace, "trace", false, "print every event")
}

// An outcome is what run, replay and shrink report.
type outcome struct {
	Verdict     scenario.Verdict `json:"verdict"`
	Check       string           `json:"check"`
	Message     string           `json:"message"`
	Seed        uint64           `json:"seed"`
	Fingerprint string           `json:"fingerprint"`
	Events      int              `json:"events"`
	Messages    int              `json:"messages"`
	Faults      int              `json:"faults"`
	Operations  int              `json:"operations"`
	Simulated   float64          `json:"simulated_seconds"`
	Reached     []string         `json:"reached"`
	Story       []string         `json:"story,omitempty"` // the lines after the headline
	File        string           `json:"file,omitempty"`
}

// run makes the run in this process.
func (how *inspection) run(stdout io.Writer, t *scenario.Target, s *scenario.Scenario) (*outcome, error) {
	var probes scenario.Probes
	if how.Trace {
		probes.Trace = func(e *sim.Event) { fmt.Fprintln(stdout, text.Printable(fmt.Sprintf("%+v", *e))) }
	}
	r, err := scenario.Run(t, s, probes)
	if err != nil {
		return nil, err
	}
	if r.Verdict == scenario.Fail {
		r = explore.Audit(t, s, r)
	}
	o := &outcome{
		Verdict: r.Verdict, Check: r.Check(), Message: r.Reason, Seed: s.Seed, Fingerprint: r.Fingerprint.String(),
		Events: r.Events, Messages: r.Messages, Faults: len(s.Faults), Operations: len(r.History),
		Simulated: r.Simulated.Seconds(), Reached: r.Reached,
	}
	if r.Violation != nil {
		o.Message = r.Violation.Message
	}
	return o, nil
}

// bareOutcome is the outcome of a failure that cannot be looked into by running it again.
func bareOutcome(s *scenario.Scenario, check, message string) *outcome {
	return &outcome{Verdict: scenario.Fail, Check: check, Message: message, Seed: s.Seed, Faults: len(s.Faults)}
}

// tell prints an outcome for a person.
func (a *app) tell(o *outcome) {
	switch o.Verdict {
	case scenario.Fail:
		fmt.Fprintf(a.stdout, "%s %s: %s (seed %d)\n", a.verdictWord(o.Verdict), text.Printable(o.Check), text.Printable(o.Message), o.Seed)
		for _, line := range o.Story {
			fmt.Fprintln(a.stdout, line)
		}
	case scenario.Unknown:
		fmt.Fprintf(a.stdout, "%s: %s (seed %d)\n", a.verdictWord(o.Verdict), text.Printable(o.Message), o.Seed)
	default:
		fmt.Fprintf(a.stdout, "%s seed %d: %s, %s, %s and %s in %.3f simulated seconds; fingerprint %s\n", a.verdictWord(o.Verdict), o.Seed,
			text.Count(o.Faults, "fault"), text.Count(o.Operations, "operation"), text.Count(o.Messages, "message"),
			text.Count(o.Events, "event"), o.Simulated, o.Fingerprint)
	}
}

// tellReplay prints the command that makes a failing run again.
func (a *app) tellReplay(args ...string) {
	fmt.Fprintln(a.stdout, "replay:", a.command(args...))
}
