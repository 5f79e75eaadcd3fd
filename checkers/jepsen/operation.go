package jepsen

import (
	"cmp"
	"fmt"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// A decoder turns the entries of one file into operations, and keeps the signs
// that the file may have been written under other conventions.
type decoder struct {
	model Model
	speller
	keys, values quoting // of kv
	line         int     // of the entry at hand
	json         bool    // whether that is in JSON

	nilReads   bool // some read returned nil
	revised    bool // some completion has other arguments than its invocation
	blankedAt  int  // the first line that completes with nil a write of something else
	lockValues bool // some lock operation has a value
	namedLocks bool // some names its lock
	firstKeyed int  // the first line that invokes with a key
	firstPlain int  // and without one
}

// plainText reads a value of kv, where nil is the empty string.
func (d *decoder) plainText(v value) (string, error) {
	switch {
	case v.isNil():
		return "", nil
	case v.kind == str, v.kind == atom:
		return d.values.plain(v, &d.speller)
	default:
		return "", fmt.Errorf("the values of kv are strings, found %s", v)
	}
}

// invoke takes op's key and arguments from its invocation. If that leaves the
// arguments out, lacking is the error in case no :ok brings them.
func (d *decoder) invoke(op *linear.Op, e *entry) (lacking, err error) {
	key, v, err := d.model.locate(d, e)
	if err != nil {
		return nil, err
	}
	op.Key = key
	switch op.Kind {
	case linear.Get:
		return nil, nil
	case linear.Acquire, linear.Release:
		d.namedLocks = d.namedLocks || key != ""
		return nil, d.keyedAlike(key)
	case linear.Txn:
		err = d.keyedAlike(key)
		if err != nil {
			return nil, err
		}
	}
	err = d.arguments(op, e, v)
	if v.isNil() {
		return err, nil
	}
	return nil, err
}

// keyedAlike refuses a mix of operations with and without a key. Jepsen would apply the latter to every key.
func (d *decoder) keyedAlike(key string) error {
	if key == "" {
		d.firstPlain = cmp.Or(d.firstPlain, d.line)
	} else {
		d.firstKeyed = cmp.Or(d.firstKeyed, d.line)
	}
	if d.firstPlain != 0 && d.firstKeyed != 0 {
		return fmt.Errorf("line %d names a key and line %d does not; all operations must, or none", d.firstKeyed, d.firstPlain)
	}
	return nil
}

// arguments sets what op writes, and what it expects.
func (d *decoder) arguments(op *linear.Op, e *entry, v value) (err error) {
	switch {
	case op.Kind == linear.Txn:
		op.Steps, err = d.steps(op.Key, v)
	case op.Kind == linear.CAS && !v.isPair():
		err = fmt.Errorf("cas needs [from to], found %s", v)
	case op.Kind == linear.CAS:
		op.Expect, err = d.model.text(d, v.items[0])
		if err == nil {
			op.Value, err = d.model.text(d, v.items[1])
		}
	case v.kind == absent:
		err = fmt.Errorf("%s has no :value", e.f)
	case op.Kind == linear.Append && v.kind == atom && !v.isNil():
		_, err = d.canonical(v)
		op.Value = v.text // appending 1.50 is not appending 1.5
	default:
		op.Value, err = d.model.text(d, v)
	}
	return err
}

// complete takes op's value from its :ok, as Knossos does. It reports whether the operation says anything.
func (d *decoder) complete(op *linear.Op, e *entry, lacking error) (telling bool, err error) {
	v, err := d.completionValue(op, e)
	if err != nil {
		return false, err
	}
	switch {
	case op.Kind == linear.Acquire, op.Kind == linear.Release:
	case op.Kind == linear.Get && v.isNil() && d.ignoresNilRead():
		return false, nil
	case op.Kind == linear.Get:
		op.Result, err = d.model.text(d, v)
	case lacking != nil && op.Kind != linear.Txn:
		err = d.arguments(op, e, v)
		op.Result = op.Expect
	case op.Kind == linear.Txn:
		err = d.completeSteps(op, v)
	case op.Kind == linear.CAS:
		err = d.completeCAS(op, e, v)
	case v.kind != absent:
		err = d.completeWrite(op, e, v)
	}
	return true, err
}

// completionValue returns the value of an :ok, which need not repeat the key but may not name another.
func (d *decoder) completionValue(op *linear.Op, e *entry) (value, error) {
	if e.key.isNil() && (d.model.casFinds || e.value.isNil() && op.Kind != linear.Get) {
		return e.value, nil
	}
	key, v, err := d.model.locate(d, e)
	unnamedLock := key == "" && d.model.text == nil
	if err == nil && key != op.Key && !unnamedLock {
		err = fmt.Errorf("the completion is for key %q, but its invocation for %q", key, op.Key)
	}
	return v, err
}

func (d *decoder) ignoresNilRead() bool {
	d.nilReads = true
	return d.model.choices.nilReads == anyValue
}

func (d *decoder) completeWrite(op *linear.Op, e *entry, v value) error {
	if v.isNil() && !d.model.checker.Literal {
		return nil
	}
	completed := *op
	err := d.arguments(&completed, e, v)
	if err != nil && d.model.choices.arguments == fromInvocation {
		return nil
	}
	op.Value = d.written(op.Value, completed.Value)
	return err
}

// written returns what a write wrote, given the values of its two entries. A client may choose
// the value, and leave nil in the invocation, or have no result, and leave nil in the completion.
func (d *decoder) written(invoked, completed string) string {
	registers := d.model.checker.Literal
	switch {
	case invoked == completed, registers && invoked == "nil":
		return completed
	case d.model.choices.arguments == fromInvocation:
		return invoked
	case registers && completed == "nil":
		d.blankedAt = cmp.Or(d.blankedAt, d.line)
		return invoked
	default:
		d.revised = true
		return completed
	}
}

func (d *decoder) completeCAS(op *linear.Op, e *entry, v value) (err error) {
	op.Result = op.Expect
	switch {
	case d.model.casFinds && v.kind != absent && !v.isPair():
		op.Result, err = d.model.text(d, v)
		return err
	case v.isNil(), d.model.choices.arguments == fromInvocation:
		return nil
	case !v.isPair():
		return fmt.Errorf("an :ok cas needs [from to], found %s; if every :ok cas took effect as invoked, use --arguments invocation", v)
	}
	invoked := *op
	err = d.arguments(op, e, v)
	op.Result = op.Expect
	d.revised = d.revised || op.Expect != invoked.Expect || op.Value != invoked.Value
	return err
}
