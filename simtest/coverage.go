package simtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
)

// declaredMessageRuns is how many runs may go by without a declared message, in case only rare ones are declared.
const declaredMessageRuns = 1000

// demandDeclaredMessages fails the test if the target declares message types and its nodes send only others, as when all
// messages are bytes. The faults that are aimed at messages would then hit nothing.
func (z *fuzzer) demandDeclaredMessages() {
	z.t.Helper()
	declared := z.target.MessageTypes
	if len(declared) == 0 {
		return
	}
	var sent []string
	note := func(e *trace.Event) {
		if e.Kind == trace.SentEvent && !slices.Contains(sent, e.Type) && !slices.Contains(wire.MessageTypes, e.Type) {
			sent = append(sent, e.Type)
		}
	}
	for i := range min(z.tally.Runs, declaredMessageRuns) {
		s, err := z.generator.Scenario(z.campaign.First + uint64(i))
		must(z.t, err)
		_, err = inspect.Run(z.target, s, inspect.Hooks{Trace: note})
		must(z.t, err)
		if slices.ContainsFunc(sent, func(name string) bool { return slices.Contains(declared, name) }) {
			return
		}
	}
	if sent != nil {
		z.t.Fatalf("\nUNKNOWN: faults are aimed at the MessageTypes %s, but the nodes send %s; list those, or name them with Messages.Type",
			text.Printable(strings.Join(declared, ", ")), text.Printable(strings.Join(sent, ", ")))
	}
}

func (z *fuzzer) summary() string {
	return fmt.Sprintf("%s of %s from seed %d, with %s\n%s", text.Count(z.tally.Runs, "run"), text.Printable(z.target.Name),
		z.campaign.First, text.Count(z.tally.Messages, "message"), strings.TrimSuffix(z.tally.Coverage(z.target), "\n"))
}

func (z *fuzzer) demandCoverage(reach []string) {
	z.t.Helper()
	if verdict, reason := z.tally.Verdict(); verdict != scenario.Pass {
		z.t.Fatalf("\nUNKNOWN: %s\n%s", text.Printable(reason), z.summary())
	}
	reached := slices.Sorted(maps.Keys(z.tally.Reached))
	var missed []string
	for _, name := range reach {
		if !slices.Contains(reached, text.Spelling(name, reached)) {
			missed = append(missed, fmt.Sprintf("%q", name))
		}
	}
	if missed != nil {
		z.t.Fatalf("\nUNKNOWN: no run reached %s\n%s", strings.Join(missed, " or "), z.summary())
	}
	z.t.Logf("PASS %s", z.summary())
}
