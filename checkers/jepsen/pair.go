package jepsen

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// builder pairs invocations with completions.
type builder struct {
	*History
	open     map[int]invocation // by process
	position int64              // of the entry at hand
	// Whether the nemesis has acted, and whether a process with another name has. A file without clients
	// is an empty history if only the nemesis has, and otherwise likely no history of Jepsen's.
	nemesis, strangers bool
}

// invocation is what a process waits for.
type invocation struct {
	op      int
	lacking error // set if only an :ok can tell the arguments
}

// dropped is the Return of an operation that did not happen or says nothing, until finish removes it.
const dropped = -1

func (b *builder) add(e *entry, line int) error {
	b.position++
	b.crowded = b.crowded || line == b.decoder.line
	b.decoder.line = line
	b.decoder.json = e.json
	process, isClient, err := b.client(e)
	if !isClient {
		return err
	}
	kind, err := b.decoder.model.kind(e)
	if err != nil {
		return err
	}
	outcome := e.outcome.name()
	if outcome == "invoke" || outcome == "ok" {
		for i := range b.clocks {
			b.clocks[i].record(e.clocks[i], b.position, line)
		}
	}
	switch outcome {
	case "invoke":
		return b.invoke(process, kind, e, line)
	case "ok", "fail", "info":
		return b.complete(process, kind, e, line)
	default:
		return fmt.Errorf("the :type must be invoke, ok, fail or info, found %s", e.outcome)
	}
}

// client returns the number of an entry's process, if that is a client.
func (b *builder) client(e *entry) (process int, isClient bool, err error) {
	process, err = strconv.Atoi(e.process.text)
	switch {
	case err == nil:
		return process, true, nil
	case e.process.isNil():
		return 0, false, errors.New("the entry has no :process")
	case e.process.name() == "nemesis":
		b.nemesis = true
		return 0, false, nil
	}
	digits, err := number(e.process.text)
	if err != nil {
		return 0, false, b.stranger(e)
	}
	process, err = strconv.Atoi(digits)
	if err != nil {
		return 0, false, fmt.Errorf("the process %s is not an integer of 64 bits", e.process)
	}
	return process, true, nil
}

// stranger takes a named process for another nemesis, unless it acts as a client.
func (b *builder) stranger(e *entry) error {
	b.strangers = true
	_, ofModel := b.decoder.model.kinds[e.f.name()]
	if !ofModel || e.outcome.name() == "info" {
		return nil
	}
	verb := "completes"
	if e.outcome.name() == "invoke" {
		verb = "invokes"
	}
	return fmt.Errorf("the process %s %s %s as a client does; expected a history with integers as processes", e.process, verb, e.f)
}

func (b *builder) invoke(process int, kind linear.Kind, e *entry, line int) error {
	earlier, waiting := b.open[process]
	if waiting {
		return fmt.Errorf("process %d invokes while its operation of line %d is still open", process, b.Lines[earlier.op].Call)
	}
	b.Ops = appendDoubling(b.Ops, linear.Op{Client: process, Kind: kind, Call: b.position, Return: linear.Pending})
	b.Lines = appendDoubling(b.Lines, Lines{Call: line})
	lacking, err := b.decoder.invoke(&b.Ops[b.Invoked], e)
	b.open[process] = invocation{op: b.Invoked, lacking: lacking}
	b.Invoked++
	return err
}

func (b *builder) complete(process int, kind linear.Kind, e *entry, line int) error {
	invoked, waiting := b.open[process]
	if !waiting {
		return fmt.Errorf("process %d completes %s without an invocation", process, e.f)
	}
	op, lines := &b.Ops[invoked.op], &b.Lines[invoked.op]
	if kind != op.Kind {
		return fmt.Errorf("process %d completes %s, but line %d invoked something else", process, e.f, lines.Call)
	}
	delete(b.open, process)
	lines.Return = line
	switch e.outcome.name() {
	case "ok":
		b.Completed++
		op.Return = b.position
		telling, err := b.decoder.complete(op, e, invoked.lacking)
		if !telling {
			op.Return = dropped
		}
		return err
	case "fail":
		op.Return = dropped
	case "info":
		if invoked.lacking != nil {
			return fmt.Errorf("this operation may have happened, but on line %d %w", lines.Call, invoked.lacking)
		}
	}
	return nil
}

func (b *builder) finish(lastLine int) error {
	if b.Invoked == 0 && (!b.nemesis || b.strangers) {
		const expected = "expected Jepsen's EDN, JSON or text log, with integers as processes"
		return b.errorAt(lastLine, errors.New("no operation of a client found; "+expected))
	}
	first := invocation{op: len(b.Ops)}
	for _, invoked := range b.open {
		if invoked.lacking != nil && invoked.op < first.op {
			first = invoked
		}
	}
	if first.lacking != nil {
		return b.errorAt(b.Lines[first.op].Call, first.lacking)
	}
	n := 0
	for i := range b.Ops {
		if b.Ops[i].Return != dropped {
			b.Ops[n] = b.Ops[i]
			b.Lines[n] = b.Lines[i]
			n++
		}
	}
	b.Ops = b.Ops[:n]
	b.Lines = b.Lines[:n]
	b.filed = b.Ops
	return nil
}

// appendDoubling is append for a long history, which append alone would copy many more times.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}
