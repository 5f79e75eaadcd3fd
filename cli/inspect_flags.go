package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// inspectFlags are the flags that say what to make of one run.
type inspectFlags struct {
	trace, times  string
	nodes         []string
	html, history string
	breakAt       int
}

func (f *inspectFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&f.trace, "trace", "", "print every event, in a `FORM`: text, or with --trace=json, JSON lines")
	flags.Lookup("trace").NoOptDefVal = "text"
	flags.StringSliceVar(&f.nodes, "trace-node", nil, "trace only these `NODES` and clients, as in n1,c2")
	flags.StringVar(&f.times, "trace-time", "", "trace only a `RANGE` of time, as in 1.2s..1.5s; either end may be left out")
	flags.StringVar(&f.html, "html", "", "draw the run on a page in this `FILE`")
	flags.StringVar(&f.history, "history", "", "write the clients' history to a `FILE` for Jepsen: .jsonl, .json or .edn")
	flags.IntVar(&f.breakAt, "break", 0, "run in this process, and call sim.Breakpoint before step `N` of the trace, for a debugger")
}

// check refuses what cannot be done for a scenario, before anything has run.
func (f *inspectFlags) check(t *scenario.Target, s *scenario.Scenario) error {
	if f.breakAt < 0 {
		return errors.New("--break takes a step of the trace, which count from 1")
	}
	if f.history == "" {
		return nil
	}
	if clients.CheckOf(t.Service(s.Workload.Service)).KeyValue == nil {
		return fmt.Errorf("--history needs the service kv, and this run has %q", s.Workload.Service)
	}
	_, err := jepsen.FormatOf(f.history)
	return err
}

// outputs returns the files that the flags ask for.
func (f *inspectFlags) outputs() []output {
	return []output{pageOutput(f.html), formattedOutput("--history", f.history)}
}

// traceOptions returns nil if no trace is wanted. A filter implies one.
func (f *inspectFlags) traceOptions(s *scenario.Scenario) (*report.TraceOptions, error) {
	if f.trace == "" && f.times == "" && f.nodes == nil {
		return nil, nil
	}
	options := &report.TraceOptions{JSON: strings.EqualFold(f.trace, "json")}
	if f.trace != "" && !options.JSON && !strings.EqualFold(f.trace, "text") {
		return nil, text.Unknown("form of trace", f.trace, []string{"text", "json"})
	}
	for _, name := range f.nodes {
		var id sim.ID
		if err := id.UnmarshalText([]byte(strings.TrimSpace(name))); err != nil {
			return nil, fmt.Errorf("--trace-node: %w", err)
		}
		if nodes := s.Nodes + s.Spares; id.Client() > s.Workload.Clients || !id.IsClient() && int(id) > nodes {
			return nil, fmt.Errorf("--trace-node: there is no %s in a run of %s and %s",
				id, text.Count(nodes, "node"), text.Count(s.Workload.Clients, "client"))
		}
		options.Nodes = append(options.Nodes, id)
	}
	if f.times == "" {
		return options, nil
	}
	from, until, isRange := strings.Cut(f.times, "..")
	if !isRange {
		return nil, fmt.Errorf("--trace-time: %.40q is not a range such as 1.2s..1.5s, 1.2s.. or ..1.5s", f.times)
	}
	var times sim.Range
	if err := times.UnmarshalText([]byte(cmp.Or(from, "0") + ".." + cmp.Or(until, sim.MaxTime.String()))); err != nil {
		return nil, fmt.Errorf("--trace-time: %w", err)
	}
	options.From, options.Until = times.Min, max(times.Max, 1)
	return options, nil
}
