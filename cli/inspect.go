package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/report/page"
	"github.com/quorumsim/quorumsim/scenario"
)

// An inspection says what to make of one run, besides its verdict. It travels to the child that makes the run.
type inspection struct {
	HTML, History string // files to write
	BreakAt       int

	// Trace asks for a trace, and for nothing else. Dies says that the run will kill the child, and any buffer with it.
	Trace *report.TraceOptions
	Dies  bool

	draft func(*outcome) // if set, is given the verdict before the work of reporting it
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
	Unfired     int              `json:"unfired_faults"`
	Idle        []idleFault      `json:"idle_faults"`
	Operations  int              `json:"operations"`
	Completed   int              `json:"completed"`
	Judged      bool             `json:"liveness_judged"`
	Unjudged    string           `json:"liveness_unjudged_because,omitempty"`
	Simulated   float64          `json:"simulated_seconds"`
	Reached     []string         `json:"reached"`
	Story       []string         `json:"story,omitempty"` // the lines after the headline of a failure
	Scope       []string         `json:"scope,omitempty"` // and of any other verdict
	File        string           `json:"file,omitempty"`

	Trace []json.RawMessage `json:"trace,omitempty"`
}

// An idleFault is one that changed nothing.
type idleFault struct {
	Fault int    `json:"fault"` // its place in the plan, from 1
	Do    string `json:"do"`
	Why   string `json:"why"`
}

// inspect makes one run, and all that the flags ask for.
func (a *app) inspect(ctx context.Context, t *scenario.Target, s *scenario.Scenario, flags *inspectFlags) (*outcome, error) {
	trace, err := flags.traceOptions(s)
	if err := cmp.Or(err, flags.check(t, s)); err != nil {
		return nil, err
	}
	how := inspection{HTML: flags.html, History: flags.history, BreakAt: flags.breakAt}
	var o *outcome
	if how.BreakAt > 0 {
		err = abandonable(ctx, func() (err error) {
			o, err = how.run(a.stdout, t, s)
			return err
		})
	} else {
		o, err = a.inspectInChild(ctx, a.stdout, t, s, how)
	}
	if err != nil {
		return nil, err
	}
	died := o.Fingerprint == ""
	if died && how.HTML+how.History != "" {
		fmt.Fprintln(a.stderr, "note: the run ended its process, so it left no page or history; --trace shows it up to there")
	}
	if o.Check == checkers.Determinism && how.HTML != "" {
		fmt.Fprintln(a.stderr, "note: runs of this scenario differ, and the page shows just one of them")
	}
	if trace == nil {
		return o, nil
	}
	out, lines := a.stdout, new(bytes.Buffer)
	if a.json {
		out, trace.JSON = lines, true
	}
	traced, err := a.inspectInChild(ctx, out, t, s, inspection{Trace: trace, Dies: died})
	if err != nil {
		return nil, err
	}
	if traced.Verdict != "" && !died {
		o.cutShort("its trace", traced.Message, a.noteOnce)
	}
	for line := range bytes.Lines(lines.Bytes()) {
		if bytes.HasSuffix(line, []byte("\n")) { // A death can cut the last one short.
			o.Trace = append(o.Trace, line)
		}
	}
	if trace.JSON && !a.json {
		a.results.file = os.Stderr // Words after the lines would stop the program that reads them.
	}
	return o, nil
}

func (a *app) inspectInChild(
	ctx context.Context, out io.Writer, t *scenario.Target, s *scenario.Scenario, how inspection,
) (*outcome, error) {
	var o *outcome
	// The child is killed at an interruption, but what it has written may wait for a reader for ever.
	err := abandonable(ctx, func() (err error) {
		w := a.newWorker(t, explore.Pins{})
		defer w.Close()
		w.Stdout = out
		o, err = w.inspect(ctx, s, how)
		return err
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// auditedEvents is the longest passing run that is made twice. A campaign may have failed it for differing.
const auditedEvents = 10_000

// run makes the run in this process.
func (how *inspection) run(stdout io.Writer, t *scenario.Target, s *scenario.Scenario) (*outcome, error) {
	if how.Trace != nil {
		return new(outcome), how.trace(stdout, t, s)
	}
	r, err := scenario.Run(t, s, scenario.Probes{BreakAt: how.BreakAt})
	if err != nil {
		return nil, err
	}
	if how.BreakAt > r.Events {
		return nil, fmt.Errorf("--break %d: the run has only %s", how.BreakAt, text.Count(r.Events, "step"))
	}
	if r.Verdict == scenario.Fail || r.Events <= auditedEvents || s.Recorded.Check == checkers.Determinism {
		r = audit.Run(t, s, r)
	}
	o := &outcome{
		Verdict: r.Verdict, Check: r.Check(), Message: r.Reason, Seed: s.Seed, Fingerprint: r.Fingerprint.String(),
		Events: r.Events, Messages: r.Messages, Faults: len(s.Faults), Unfired: len(r.Idle), Idle: []idleFault{},
		Operations: len(r.History), Completed: r.Completed, Judged: r.Unjudged == "", Unjudged: r.Unjudged,
		Simulated: r.Simulated.Seconds(), Reached: slices.Sorted(slices.Values(r.Reached)),
	}
	for _, idle := range r.Idle {
		o.Idle = append(o.Idle, idleFault{idle.Index + 1, s.Faults[idle.Index].Do, idle.Why})
	}
	if r.Violation != nil {
		o.Message = r.Violation.Message
	} else {
		o.Scope = report.Scope(s, r)
	}
	if how.draft != nil {
		how.draft(o)
	}
	if r.Violation != nil && o.Check != checkers.Determinism {
		o.Story, err = report.Story(t, s)
		if err != nil {
			return nil, err
		}
	}
	return o, how.writeFiles(t, s, r)
}

func (how *inspection) trace(stdout io.Writer, t *scenario.Target, s *scenario.Scenario) error {
	if how.Dies {
		return report.Trace(stdout, t, s, *how.Trace)
	}
	buffered := bufio.NewWriterSize(stdout, 64<<10)
	return cmp.Or(report.Trace(buffered, t, s, *how.Trace), buffered.Flush())
}

func (how *inspection) writeFiles(t *scenario.Target, s *scenario.Scenario, r *scenario.Result) error {
	history := func(w io.Writer) error {
		format, _ := jepsen.FormatOf(how.History) // The flag has been checked.
		operations, err := clients.CheckOf(t.Service(s.Workload.Service)).KeyValue(r.History)
		if err != nil {
			return err
		}
		return jepsen.Write(w, operations, format)
	}
	return cmp.Or(writeFile(how.History, history), writeFile(how.HTML, func(w io.Writer) error { return page.Write(w, t, s) }))
}

// writeFile replaces a file, if one is named, once all of it has been made.
func writeFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var contents bytes.Buffer
	if err := write(&contents); err != nil {
		return err
	}
	return atomicfile.Write(path, contents.Bytes())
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
	case scenario.Unknown:
		fmt.Fprintf(a.stdout, "%s: %s (seed %d)\n", a.verdictWord(o.Verdict), text.Printable(o.Message), o.Seed)
	default:
		fmt.Fprintf(a.stdout, "%s seed %d: %s, %s, %s and %s in %.3f simulated seconds; fingerprint %s\n", a.verdictWord(o.Verdict), o.Seed,
			text.Count(o.Faults, "fault"), text.Count(o.Operations, "operation"), text.Count(o.Messages, "message"),
			text.Count(o.Events, "event"), o.Simulated, o.Fingerprint)
	}
	for _, line := range slices.Concat(o.Story, o.Scope) {
		fmt.Fprintln(a.stdout, line)
	}
}

// tellReplay prints the command that makes a failing run again.
func (a *app) tellReplay(args ...string) {
	fmt.Fprintln(a.stdout, "replay:", a.command(args...))
}
