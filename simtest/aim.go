package simtest

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/internal/inspect"
)

// aimRuns is how many runs may go by without a declared message, in case only rare ones are declared.
const aimRuns = 1000

// demandAim fails the test if the target declares message types and its nodes send only others, as when all
// messages are bytes. The faults that are aimed at messages would then hit nothing.
func (h *hunt) demandAim() {
	h.t.Helper()
	declared := h.target.MessageTypes
	if len(declared) == 0 {
		return
	}
	var sent []string
	note := func(e *trace.Event) {
		if e.Kind == trace.SentEvent && !slices.Contains(sent, e.Type) && !slices.Contains(wire.MessageTypes, e.Type) {
			sent = append(sent, e.Type)
		}
	}
	for i := range min(h.tally.Runs, aimRuns) {
		s, err := h.generator.Scenario(h.campaign.First + uint64(i))
		must(h.t, err)
		_, err = inspect.Run(h.target, s, inspect.Hooks{Trace: note})
		must(h.t, err)
		if slices.ContainsFunc(sent, func(name string) bool { return slices.Contains(declared, name) }) {
			return
		}
	}
	if sent != nil {
		h.t.Fatalf("\nUNKNOWN: faults are aimed at the MessageTypes %s, but the nodes send %s; list those, or name them with Messages.Type",
			text.Printable(strings.Join(declared, ", ")), text.Printable(strings.Join(sent, ", ")))
	}
}
