package jepsen

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// Report is the verdict on a file. Its reason names processes and lines.
type Report struct {
	linear.Result
	// Empty says that the verdict is unknown because there was nothing to judge, whatever the budget.
	Empty bool
	// Notes tell where the file could be read in another way, and which way would pass.
	Notes []string
}

// Check decides whether the history is linearizable, with a budget as in [linear.Check].
// It returns an error if the entries' :time or :index contradicts their order in
// the file, the verdict depends on which is true, and the model does not choose.
func (h *History) Check(budget int) (Report, error) {
	empty := h.emptiness()
	if empty != "" {
		return Report{Result: linear.Result{Verdict: linear.Unknown, Reason: empty}, Empty: true}, nil
	}
	result, err := h.judge(budget)
	if err != nil {
		return Report{}, err
	}
	report := Report{Result: result}
	if result.Verdict == linear.Fail {
		search := hintSearch{budget: budget, tries: maxTries}
		report.Notes = search.hints(h, result.Witness)
	}
	report.Notes = append(report.Notes, h.doubts(result.Verdict)...)
	return report, nil
}

// emptiness says why the history could not fail, or returns "".
func (h *History) emptiness() string {
	tells := func(op linear.Op) bool {
		return op.Return != linear.Pending && (op.Kind != linear.Txn || len(op.Steps) > 0)
	}
	switch {
	case h.Invoked == 0:
		return "only the nemesis acted, so there is nothing to judge"
	case h.Completed == 0:
		return "no operation ended in :ok, so there is nothing to judge"
	case !slices.ContainsFunc(h.Ops, tells):
		return "no operation that ended in :ok read or wrote a value, so there is nothing to judge"
	default:
		return ""
	}
}

func (h *History) judge(budget int) (linear.Result, error) {
	citing := h.Model
	citing.Cite = func(op int) string { return fmt.Sprintf("process %d, %s", h.Ops[op].Client, h.Place(op)) }
	return h.compareOrders(linear.Check(citing, h.Ops, budget), budget)
}

// doubts tells where the file was not read as Knossos would read it, or not wholly.
func (h *History) doubts(verdict linear.Verdict) []string {
	var notes []string
	d := &h.decoder
	if d.blankedAt != 0 {
		const blanked = "line %d completes a write with nil, so it wrote what it invoked; to Knossos it wrote nil"
		notes = append(notes, fmt.Sprintf(blanked, d.blankedAt))
	}
	// JSON has one kind of number, and telling more values apart cannot cure a violation.
	if verdict == linear.Pass && !d.json && d.integer && d.wholeDecimal != "" {
		notes = append(notes, fmt.Sprintf("%s counts as equal to the integer; to Knossos they differ", excerpt(d.wholeDecimal)))
	}
	for _, c := range h.clocks {
		if c.unreadableAt != 0 && d.model.choices.order == "" {
			const unreadable = "the :%s on line %d is neither a number nor a date such as 2024-01-31T10:00:00Z, and was ignored"
			notes = append(notes, fmt.Sprintf(unreadable, c.name, c.unreadableAt))
		}
	}
	return notes
}
