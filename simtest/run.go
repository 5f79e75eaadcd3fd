package simtest

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
)

// TB is what [Run] and [Cluster] need of a test. Both *testing.T and *rapid.T have it.
type TB interface {
	Name() string
	Helper()
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Run runs a scenario, twice to audit it, and returns its result. Unless that is a pass,
// it fails the test with the story and the scenario. It logs how many operations completed, whether liveness
// was judged, and which faults changed nothing.
//
// A run in which no operation completes is no pass. In a rapid property it is discarded, as an invalid case is,
// and rapid fails the test if too many are.
func Run(t TB, target *scenario.Target, s *scenario.Scenario) *scenario.Result {
	t.Helper()
	r := runHeld(t, target, s)
	demandPass(t, target, s, r)
	return r
}

// runHeld is runAudited with the scenario left behind if the process dies.
func runHeld(t TB, target *scenario.Target, s *scenario.Scenario) *scenario.Result {
	t.Helper()
	must(t, target.Validate(s))
	tr := openTrail(t, scenarioTrail)
	tr.holdScenario(target, s)
	r, err := runAudited(target, s)
	tr.close()
	must(t, err)
	return r
}

// runAudited makes one run as the flags ask.
func runAudited(target *scenario.Target, s *scenario.Scenario) (*scenario.Result, error) {
	if err := printTrace(target, s); err != nil {
		return nil, err
	}
	r, err := scenario.Run(target, s, scenario.Probes{BreakAt: flags.breakAt})
	if err != nil {
		return nil, err
	}
	if flags.breakAt > r.Events {
		return nil, fmt.Errorf("-sim.break=%d: the run has only %s", flags.breakAt, text.Count(r.Events, "step"))
	}
	return audit.Run(target, s, r), nil
}

// printTrace prints a run if the flag asks for that. It goes past the test's log, which is lost if the process dies.
func printTrace(target *scenario.Target, s *scenario.Scenario) error {
	if !flags.trace {
		return nil
	}
	return report.Trace(os.Stdout, target, s, report.TraceOptions{})
}

func demandPass(t TB, target *scenario.Target, s *scenario.Scenario, r *scenario.Result) {
	t.Helper()
	if r.Verdict == scenario.Fail {
		t.Fatalf("\n%s%s", explain(target, s, r.Violation.Check, r.Violation.Message, s.Seed), listing(target, s))
	}
	if property, ok := asProperty(t); ok && r.Empty() {
		property.Skipf("%s", r.Reason)
	}
	if r.Verdict == scenario.Unknown {
		t.Fatalf("\nUNKNOWN: %s (seed %d)\n%s\n%s", text.Printable(r.Reason), s.Seed, scope(s, r), listing(target, s))
	}
	t.Logf("PASS seed %d\n%s", s.Seed, scope(s, r))
}

func scope(s *scenario.Scenario, r *scenario.Result) string {
	return strings.Join(report.Scope(s, r), "\n")
}

// A property is one case of a property-based test, such as a *rapid.T. Skipping it only draws another.
type property interface {
	Skipf(format string, args ...any)
}

func asProperty(t TB) (p property, ok bool) {
	if _, isWholeTest := t.(testing.TB); isWholeTest {
		return nil, false
	}
	p, ok = t.(property)
	return p, ok
}

// explain returns the lines of a failure: its headline, and its story.
func explain(target *scenario.Target, s *scenario.Scenario, check, message string, seed uint64) string {
	lines := []string{fmt.Sprintf("FAIL %s: %s (seed %d)", text.Printable(check), text.Printable(message), seed)}
	if distill.Replayable(target, check) {
		story, _ := report.Story(target, s) // It has run before; if it now does not, the headline must do.
		lines = append(lines, story...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// listing returns a scenario as its file has it, so that a log is enough to run it again.
func listing(target *scenario.Target, s *scenario.Scenario) string {
	const most = 200
	file := scenario.Marshal(target, s)
	if lines := bytes.Count(file, []byte("\n")); lines > most {
		return fmt.Sprintf("the scenario has %d lines\n", lines)
	}
	list := "scenario:\n"
	for line := range strings.Lines(string(file)) {
		list += "  " + text.Printable(strings.TrimSuffix(line, "\n")) + "\n"
	}
	return list
}

func must(t TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatalf("%s", text.Printable(err.Error()))
	}
}
