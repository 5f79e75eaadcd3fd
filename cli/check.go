package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
)

// A historyCheck is what check does to each file.
type historyCheck struct {
	model  jepsen.Model
	budget int
	html   string
}

// A checkedHistory is what check reports of one file.
type checkedHistory struct {
	File       string           `json:"file"`
	Verdict    scenario.Verdict `json:"verdict"`
	Operations int              `json:"operations"`
	Completed  int              `json:"completed"`
	Reason     string           `json:"reason,omitempty"`
	Witness    []witnessed      `json:"witness,omitempty"`
	Notes      []string         `json:"notes,omitempty"`

	outOfBudget bool
}

type witnessed struct {
	Process    int    `json:"process"`
	Operation  string `json:"operation"`
	CallLine   int    `json:"call_line"`
	ReturnLine int    `json:"return_line,omitempty"`

	place string
}

func checkCommand(a *app) *cobra.Command {
	var (
		how   historyCheck
		model string
	)
	models := strings.Join(jepsen.ModelNames(), ", ")
	c := &cobra.Command{
		Use:   "check FILE... --model M",
		Short: "Check Jepsen or Maelstrom histories for linearizability",
		Long:  "Check histories for linearizability. A FILE is Jepsen's EDN, JSON (an array or lines) or text log; - is standard input.",
		Example: "  simrun check store/latest/history.edn --model lin-kv\n" +
			"  simrun check history.jsonl --model cas-register --initial 0 --html history.html",
		RunE: func(c *cobra.Command, files []string) (err error) {
			how.model, err = modelNamed(model)
			if err != nil {
				return abandonable(c.Context(), func() error { return cmp.Or(a.refuseTransactions(files), err) })
			}
			how.model, err = withFlags(how.model, c.Flags())
			if err != nil {
				return err
			}
			if err := how.validate(files); err != nil {
				return err
			}
			return abandonable(c.Context(), func() error { return a.checkHistories(how, files) })
		},
	}
	c.Flags().StringVar(&model, "model", "", "the model `M` that gives the operations their meaning: "+models)
	addModelFlags(c)
	c.Flags().StringVar(&how.html, "html", "", "draw the history in a `FILE`")
	c.Flags().IntVar(&how.budget, "budget", linear.DefaultBudget, "the `STEPS` that the search of one key may take")
	cobra.CheckErr(c.RegisterFlagCompletionFunc("model", cobra.FixedCompletions(jepsen.ModelNames(), cobra.ShellCompDirectiveNoFileComp)))
	return c
}

func (how historyCheck) validate(files []string) error {
	switch {
	case len(files) == 0:
		return errors.New("check takes one or more history files, or - for standard input")
	case slices.Contains(files[slices.Index(files, "-")+1:], "-"):
		return errors.New("standard input can be read only once")
	case how.budget <= 0:
		return fmt.Errorf("--budget must be positive, not %d", how.budget)
	case how.html != "" && len(files) > 1:
		return fmt.Errorf("--html draws one history, and got %d", len(files))
	}
	return checkOutputs(files, nil, pageOutput(how.html))
}

// checkHistories goes on past a file that it cannot read, which then decides the exit status.
func (a *app) checkHistories(how historyCheck, files []string) error {
	report := struct {
		Results []*checkedHistory `json:"results"`
		Errors  []string          `json:"errors,omitempty"`
	}{Results: []*checkedHistory{}}
	worst := scenario.Pass
	for _, file := range files {
		checked, err := a.checkHistory(how, file)
		if checked != nil {
			report.Results = append(report.Results, checked)
			if worst != scenario.Fail && checked.Verdict != scenario.Pass {
				worst = checked.Verdict
			}
			if !a.json {
				a.tellHistory(checked)
			}
		}
		if err != nil {
			report.Errors = append(report.Errors, err.Error())
			a.complain(err)
		}
	}
	if a.json {
		if err := printJSON(a, report); err != nil {
			return err
		}
	}
	if report.Errors != nil {
		return exitUsage
	}
	return statusOf(worst)
}

// checkHistory returns a verdict beside its error if only the page could not be written.
func (a *app) checkHistory(how historyCheck, file string) (*checkedHistory, error) {
	h, err := a.readHistory(file, how.model)
	if err != nil {
		return nil, err
	}
	report, err := h.Check(how.budget)
	if err != nil {
		return nil, err
	}
	result := report.Result
	checked := &checkedHistory{
		File: file, Verdict: scenario.Verdict(result.Verdict.String()), Operations: h.Invoked, Completed: h.Completed,
		Reason: result.Reason, Notes: report.Notes, outOfBudget: result.Verdict == linear.Unknown && !report.Empty,
	}
	for _, i := range result.Witness {
		checked.Witness = append(checked.Witness, witnessed{
			Process: h.Ops[i].Client, Operation: h.Model.Describe(h.Ops[i]),
			CallLine: h.Lines[i].Call, ReturnLine: h.Lines[i].Return, place: h.Place(i),
		})
	}
	if how.html == "" {
		return checked, nil
	}
	var page bytes.Buffer
	if err := linear.VisualizeResult(&page, h.Model, h.Ops, result, nil); err != nil {
		return checked, err
	}
	return checked, atomicfile.Write(how.html, page.Bytes())
}

func (a *app) readHistory(file string, model jepsen.Model) (*jepsen.History, error) {
	r, name, err := a.openHistory(file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return jepsen.Read(r, name, model)
}

// openHistory also returns the file's name for errors.
func (a *app) openHistory(file string) (io.ReadCloser, string, error) {
	if file == "-" {
		return io.NopCloser(a.stdin), "stdin", nil
	}
	f, err := os.Open(file)
	return f, file, err
}

func (a *app) tellHistory(h *checkedHistory) {
	headline := fmt.Sprintf("%s %s: %s", a.verdictWord(h.Verdict), text.Printable(h.File), text.Count(h.Operations, "operation"))
	switch {
	case h.outOfBudget:
		headline += "; " + h.Reason + "; try a larger --budget"
	case h.Reason != "":
		headline += "; " + h.Reason
	}
	fmt.Fprintln(a.stdout, headline)

	const shown = 20
	witness := h.Witness
	if hidden := len(witness) - shown; hidden > 0 {
		fmt.Fprintf(a.stdout, "  … %s, which --json lists\n", text.Count(hidden, "earlier operation"))
		witness = witness[hidden:]
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, w := range witness {
		fmt.Fprintf(table, "  %s\tprocess %d\t%s\n", w.place, w.Process, w.Operation)
	}
	table.Flush()
	for _, note := range h.Notes {
		fmt.Fprintf(a.stdout, "  note: %s\n", note)
	}
}
