package jepsen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/base/text"
)

// maxTries bounds the further checks that a violation costs.
const maxTries = 8

// alternative is another common reading of a file.
type alternative struct {
	model    Model
	flag     string
	premise  string
	sameFile bool // the operations stay as they are, so the file need not be read again
}

// hintSearch looks for the readings under which a history that failed would pass.
type hintSearch struct {
	budget, tries int
}

// hints returns a sentence for each such reading.
func (s *hintSearch) hints(h *History, witness []int) []string {
	found := s.passing(h, witness)
	var hints []string
	for _, steps := range found {
		var flags, premises []string
		for _, step := range steps {
			flags = append(flags, step.flag)
			premises = append(premises, step.premise)
		}
		hints = append(hints, fmt.Sprintf("it passes with %s: %s", strings.Join(flags, " "), strings.Join(premises, "; ")))
	}
	return hints
}

// passing returns the alternatives that pass alone or, if none does, one combination that passes.
func (s *hintSearch) passing(h *History, witness []int) [][]alternative {
	var alone, combined [][]alternative
	for _, a := range h.alternatives(witness) {
		other, result := s.try(h, a)
		switch {
		case result.Verdict == linear.Pass:
			alone = append(alone, []alternative{a})
		case result.Verdict == linear.Fail && alone == nil && combined == nil:
			rest := s.passing(other, result.Witness)
			if rest != nil {
				combined = append(combined, append([]alternative{a}, rest[0]...))
			}
		}
	}
	if alone != nil {
		return alone
	}
	return combined
}

// try says unknown of a reading that does not fit the file.
func (s *hintSearch) try(h *History, a alternative) (*History, linear.Result) {
	unknown := linear.Result{Verdict: linear.Unknown}
	if s.tries == 0 {
		return nil, unknown
	}
	s.tries--
	other, err := h.under(a)
	if err != nil {
		return nil, unknown
	}
	result, err := other.judge(s.budget)
	if err != nil {
		return nil, unknown
	}
	return other, result
}

func (h *History) under(a alternative) (*History, error) {
	if !a.sameFile {
		return read(h.src, h.name, a.model)
	}
	other := *h
	other.Model = a.model.checker
	other.decoder.model = a.model
	return &other, nil
}

// alternatives lists the readings that could cure a witness, and that the user has not ruled out by a choice.
func (h *History) alternatives(witness []int) []alternative {
	d := &h.decoder
	var found []alternative
	offer := func(convention, choice, premise string) {
		m, err := d.model.With(convention, choice)
		if err == nil {
			found = append(found, alternative{model: m, flag: "--" + convention + " " + choice, premise: premise})
		}
	}
	var steps []linear.Op
	for _, i := range witness {
		steps = append(steps, stepsOf(h.Ops, i)...)
	}
	readsNil := func(step linear.Op) bool {
		return step.Kind == linear.Get && (step.Result == "nil" || step.Result == "")
	}
	holdsList := func(step linear.Op) bool {
		return strings.HasPrefix(step.Value, "[") || strings.HasPrefix(step.Result, "[")
	}

	if d.model.choices.nilReads == "" && d.nilReads && slices.ContainsFunc(steps, readsNil) {
		offer("nil-reads", anyValue, "Knossos accepts any nil read, taking its value as unknown")
	}
	if d.model.choices.arguments == "" && d.revised {
		offer("arguments", fromInvocation, "some :ok has other arguments than its invocation, and Knossos believes the :ok")
	}
	if d.model.choices.locks == "" && d.lockValues && !d.namedLocks {
		offer("locks", lockIsValue, "each value then names a lock of its own, while Knossos ignores it")
	}
	if d.model.name == casRegister.name && slices.ContainsFunc(steps, holdsList) {
		m := linKV
		m.checker = d.model.checker
		m.choices = d.model.choices
		found = append(found, alternative{model: m, flag: "--model " + m.name, premise: "each value is then [key value]"})
	}
	for _, initial := range h.initialValues(witness) {
		m, err := d.model.StartingAt(initial)
		if err == nil {
			flag := "--initial " + text.Printable(text.ShellWord(initial))
			found = append(found, alternative{model: m, flag: flag, premise: "a key then starts with that value", sameFile: true})
		}
	}
	return found
}

// initialValues returns the values that a witness saw before any other write of their key had returned.
func (h *History) initialValues(witness []int) []string {
	const longest = 100 // a longer one is no initial value that a test would choose
	if h.decoder.model.choices.initial || h.decoder.model.text == nil {
		return nil
	}
	firstWrite := map[string]int64{} // the earliest return, by key
	for _, i := range witness {
		for _, step := range stepsOf(h.Ops, i) {
			firstWrite[step.Key] = linear.Pending
		}
	}
	for i := range h.Ops {
		for _, step := range stepsOf(h.Ops, i) {
			overwrites := step.Kind == linear.Put || step.Kind == linear.CAS && step.Result == step.Expect
			if overwrites && h.Ops[i].Return < firstWrite[step.Key] {
				firstWrite[step.Key] = h.Ops[i].Return
			}
		}
	}
	var values []string
	for _, i := range witness {
		pending := h.Ops[i].Return == linear.Pending
		for _, step := range stepsOf(h.Ops, i) {
			seen := step.Result
			if pending {
				seen = step.Expect
			}
			sees := step.Kind == linear.CAS || step.Kind == linear.Get && !pending
			early := h.Ops[i].Call < firstWrite[step.Key]
			if sees && early && seen != h.Model.Initial && len(seen) <= longest && !slices.Contains(values, seen) {
				values = append(values, seen)
			}
		}
	}
	return values
}

// stepsOf returns the steps of ops[i] on single keys.
func stepsOf(ops []linear.Op, i int) []linear.Op {
	if ops[i].Kind == linear.Txn {
		return ops[i].Steps
	}
	return ops[i : i+1]
}
