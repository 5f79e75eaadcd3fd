package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/workload"
)

// An entry is one line of a listing.
type entry struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Doc    string `json:"doc,omitempty"`
}

type section struct {
	title   string
	entries []entry
}

func listCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list [TARGET]",
		Short:   "List the targets, or a target's options, marks, faults and checks",
		Example: "  simrun list\n  simrun list raft\n  simrun list ./mysim\n  simrun list store.yaml",
		Args:    takes(0, 1, "at most one target"), ValidArgsFunction: a.completeTarget,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.list(section{"targets", entries(a.targets, targetEntry)})
			}
			return a.listTarget(c.Context(), args[0])
		},
	}
}

// listTarget describes a target or, of a package that has several, lists them.
func (a *app) listTarget(ctx context.Context, typed string) error {
	ref, err := a.reference(typed)
	if err != nil {
		return err
	}
	if ref.IsFile() {
		_, t, err := a.describeFile(ctx, ref)
		if err != nil {
			return err
		}
		return a.list(sectionsOf(t)...)
	}
	if err := a.need(ctx, ref); err != nil {
		return err
	}
	if held := a.held(ref); ref.Name == "" && len(held) > 1 {
		return a.list(section{"targets", entries(held, targetEntry)})
	}
	t, err := a.choose(ref)
	if err != nil {
		return err
	}
	return a.list(sectionsOf(t)...)
}

func entries[T any](items []T, describe func(T) entry) []entry {
	list := make([]entry, len(items))
	for i, item := range items {
		list[i] = describe(item)
	}
	return list
}

func sectionsOf(t *scenario.Target) []section {
	vocabulary := plan.Vocabulary{Kinds: t.Faults}
	messages, _ := t.Names()
	return []section{
		{"target", []entry{targetEntry(t)}},
		{"options", entries(t.Options, optionEntry)},
		{"services", entries(t.AllServices(), func(s *workload.Service) entry { return entry{Name: s.Name, Doc: s.Doc} })},
		{"messages", entries(messages, func(name string) entry { return entry{Name: name} })},
		{"marks", entries(t.Marks, func(m scenario.Mark) entry { return entry{Name: m.Name, Doc: m.Text} })},
		{"faults", entries(vocabulary.AllKinds(), kindEntry)},
		{"lies", entries(t.Lies, func(l faults.Lie) entry { return entry{Name: l.Name, Doc: l.Doc} })},
		{"presets", entries(t.Presets, func(p scenario.Preset) entry { return entry{Name: p.Name, Doc: p.Doc} })},
		{"checks", slices.Concat(
			entries(checkers.Checks, func(c checkers.Check) entry { return entry{Name: c.Name, Doc: c.Doc} }),
			entries(t.Invariants, func(i scenario.Invariant) entry { return entry{Name: i.Name, Doc: "the target's own invariant"} }),
			serviceChecks(t),
		)},
	}
}

// serviceChecks lists the checks of the target's services that are not built in.
func serviceChecks(t *scenario.Target) (list []entry) {
	for _, s := range t.AllServices() {
		check := clients.CheckOf(s)
		own := entry{Name: check.Name, Doc: "the check of the service " + s.Name}
		if check.Name != "" && check.Name != checkers.Linearizability && !slices.Contains(list, own) {
			list = append(list, own)
		}
	}
	return list
}

func targetEntry(t *scenario.Target) entry {
	sizes := t.Nodes.OrDefault()
	e := entry{t.Name, fmt.Sprintf("%d to %d nodes", sizes.Min, sizes.Max), t.Doc}
	if t.Unavailable != nil {
		e.Doc += " (not in this build)"
	}
	return e
}

// unique returns the first of each name, in order.
func unique(names []string) (first []string) {
	for _, name := range names {
		if !slices.Contains(first, name) {
			first = append(first, name)
		}
	}
	return first
}

func optionEntry(o scenario.Option) entry {
	drawn := unique(o.Draw)
	notes := []string{"seeds draw " + cmp.Or(strings.Join(drawn, ", "), "only the default")}
	asked := slices.DeleteFunc(slices.Clone(o.Choices), func(c string) bool { return c == o.Default || slices.Contains(drawn, c) })
	if len(asked) > 0 {
		notes = append(notes, "on request "+strings.Join(asked, ", "))
	}
	return entry{o.Name, o.Default, fmt.Sprintf("%s (%s)", o.Doc, strings.Join(notes, "; "))}
}

func kindEntry(k *faults.Kind) entry {
	e := entry{k.Name, k.Needs.String(), k.Doc}
	if k.Takes != 0 {
		e.Detail = strings.TrimSpace(e.Detail + " [" + k.Takes.String() + "]")
	}
	if k.Hows != nil {
		e.Doc += " (how: " + strings.Join(k.Hows, ", ") + ")"
	}
	if k.Byzantine {
		e.Doc = "Byzantine: " + e.Doc
	}
	if k.OnRequest {
		e.Doc = "on request: " + e.Doc
	}
	return e
}

func (a *app) list(sections ...section) error {
	if a.json {
		all := map[string][]entry{}
		for _, s := range sections {
			all[s.title] = s.entries
		}
		return printJSON(a, all)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, s := range sections {
		if len(s.entries) > 0 {
			fmt.Fprintln(table, s.title+":")
		}
		for _, e := range s.entries {
			line := "  " + text.Printable(e.Name) + "\v" + text.Printable(e.Detail) + "\v" + text.Printable(e.Doc)
			fmt.Fprintln(table, strings.TrimRight(line, "\v"))
		}
	}
	return table.Flush()
}
