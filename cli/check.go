package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/atomicfile"
	"github.com/quorumsim/quorumsim/internal/text"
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
	Reason     string           `json:"reason,omitempty"`
	Witness    []witnessed      `json:"witness,omitempty"`
}

type witnessed struct {
	Process    int    `json:"process"`
	Operation  string `json:"operation"`
	CallLine   int    `json:"call_line"`
	ReturnLine int    `json:"return_line,omitempty"`
}

func checkCommand(a *app) *cobra.Command {
	var (
		how            historyCheck
		model, initial string
	)
	models := strings.Join(jepsen.ModelNames(), ", ")
	c := &cobra.Command{
		Use:   "check FILE... --model M",
		Short: "Check Jepsen or Maelstrom histories for linearizability",
		Long:  "Check histories for linearizability. A FILE is Jepsen's EDN, JSON (an array or lines) or text log; - is standard input.",
		Example: "  simrun check store/latest/history.edn --model lin-kv\n" +
			"  simrun check history.jsonl --model cas-register --initial 0 --html history.html",
		RunE: func(c *cobra.Command, files []string) (err error) {
			if model == "" {
				return fmt.Errorf("check needs --model, one of %s", models)
			}
			if how.model, err = jepsen.ModelNamed(model); err != nil {
				return err
			}
			if c.Flags().Changed("initial") {
				if how.model, err = how.model.StartingAt(initial); err != nil {
					return fmt.Errorf("--initial: %w", err)
				}
			}
			if err := how.validate(files); err != nil {
				return err
			}
			return abandonable(c.Context(), func() error { return a.checkHistories(how, files) })
		},
	}
	c.Flags().StringVar(&model, "model", "", "the model `M` that gives the operations their meaning: "+models)
	c.Flags().StringVar(&initial, "initial", "", "the value `V` of a key that was never written (default nil, or the empty string in kv)")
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
	result := linear.Check(h.Model, h.Ops, how.budget)
	checked := &checkedHistory{File: file, Verdict: scenario.Verdict(result.Verdict.String()), Operations: h.Invoked, Reason: result.Reason}
	if result.Verdict == linear.Pass && !slices.ContainsFunc(h.Ops, func(op linear.Op) bool { return op.Return != linear.Pending }) {
		checked.Reason = "no client operation ended in :ok, so this shows nothing"
	}
	for _, i := range result.Witness {
		checked.Witness = append(checked.Witness, witnessed{h.Ops[i].Client, h.Model.Describe(h.Ops[i]), h.Lines[i].Call, h.Lines[i].Return})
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
	if file == "-" {
		return jepsen.Read(a.stdin, "stdin", model)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return jepsen.Read(f, file, model)
}

func (a *app) tellHistory(h *checkedHistory) {
	headline := fmt.Sprintf("%s %s: %s", a.verdictWord(h.Verdict), text.Printable(h.File), text.Count(h.Operations, "operation"))
	switch {
	case h.Verdict == scenario.Unknown:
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
		lines := fmt.Sprintf("line %d", w.CallLine)
		if w.ReturnLine > w.CallLine {
			lines = fmt.Sprintf("lines %d-%d", w.CallLine, w.ReturnLine)
		}
		fmt.Fprintf(table, "  %s\tprocess %d\t%s\n", lines, w.Process, w.Operation)
	}
	table.Flush()
}
