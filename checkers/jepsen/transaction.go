package jepsen

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// errTransactions is the refusal of transactions that the model cannot judge.
var errTransactions = errors.New("these are transactions: the model multi-register checks those that only read and write; " +
	"for others, such as list-append, use Elle (https://github.com/jepsen-io/elle)")

// RefuseTransactions returns an error that points to Elle if a history starts with a transaction.
// It needs no model, and says nothing of a file that it cannot read.
func RefuseTransactions(r io.Reader, name string) error {
	src, _ := load(r)
	s := scanner{parser: parser{src: src}, line: 1}
	s.emit = func(e *entry, _ int) error {
		switch {
		case isTransaction(e):
			return errTransactions
		case e.process.name() == "nemesis":
			return nil
		default:
			return io.EOF
		}
	}
	err := s.scan()
	if errors.Is(err, errTransactions) {
		return fmt.Errorf("%s:%d: %w", name, s.line, err)
	}
	return nil
}

var stepKinds = map[string]linear.Kind{"read": linear.Get, "r": linear.Get, "write": linear.Put, "w": linear.Put}

func isTransaction(e *entry) bool {
	return e.f.name() == "txn" || e.value.kind == sequence && slices.ContainsFunc(e.value.items, isStep)
}

// isStep reports whether v has the form [f key value].
func isStep(v value) bool { return v.kind == sequence && len(v.items) == 3 && v.items[0].name() != "" }

// steps reads a transaction. Its registers belong to the independent key, if there is one.
func (d *decoder) steps(independent string, v value) ([]linear.Op, error) {
	const shape = "txn needs a list of [:read key value] and [:write key value], found %s"
	if v.kind != sequence {
		return nil, fmt.Errorf(shape, v)
	}
	steps := make([]linear.Op, len(v.items))
	for i, item := range v.items {
		if !isStep(item) {
			return nil, fmt.Errorf(shape, item)
		}
		kind, ok := stepKinds[item.items[0].name()]
		if !ok {
			return nil, fmt.Errorf("found the step %s; %w", item.items[0], errTransactions)
		}
		key, err := d.canonical(item.items[1])
		if err != nil {
			return nil, err
		}
		if independent != "" {
			key = independent + " " + key
		}
		held, err := d.canonical(item.items[2])
		if err != nil {
			return nil, err
		}
		steps[i] = linear.Op{Kind: kind, Key: key}
		if kind == linear.Get {
			steps[i].Result = held
		} else {
			steps[i].Value = held
		}
	}
	return steps, nil
}

// completeSteps takes a transaction's values from its :ok.
func (d *decoder) completeSteps(op *linear.Op, v value) error {
	isRead := func(step linear.Op) bool { return step.Kind == linear.Get }
	if v.isNil() && op.Steps != nil && !slices.ContainsFunc(op.Steps, isRead) {
		return nil
	}
	steps, err := d.steps(op.Key, v)
	if err != nil {
		return err
	}
	if op.Steps != nil && !slices.EqualFunc(steps, op.Steps, func(a, b linear.Op) bool { return a.Kind == b.Kind && a.Key == b.Key }) {
		return errors.New("the completion has other steps than its invocation")
	}
	for i, invoked := range op.Steps {
		if invoked.Kind == linear.Put {
			steps[i].Value = d.written(invoked.Value, steps[i].Value)
		}
	}
	op.Steps = slices.DeleteFunc(steps, func(step linear.Op) bool { return isRead(step) && step.Result == "nil" && d.ignoresNilRead() })
	return nil
}
