package jepsen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// Limits on a history file.
const (
	MaxSize  = 1 << 30 // bytes; some five million operations
	MaxDepth = 100     // collections within each other
	maxItems = 1 << 20 // in all the collections of one entry
)

// History is a file's operations, ready for [linear.Check].
type History struct {
	Model linear.Model
	// Ops leaves out the operations that ended in :fail, since they did not happen.
	// Clients are processes, and stamps are positions in the file.
	Ops []linear.Op
	// Lines has the lines of each of Ops.
	Lines []Lines
	// Invoked counts the clients' operations, failed ones included.
	// It is 0 if only the nemesis acted.
	Invoked int
}

// Lines locates an operation in its file. Return is 0 if it has no completion.
type Lines struct{ Call, Return int }

// Read reads a history in EDN, JSON or Jepsen's text log; name is for errors.
//
// The order of the file is the order in real time. Entries whose process is not
// an integer belong to the nemesis. An operation that ends in :info, or not at
// all, stays pending.
func Read(r io.Reader, name string, m Model) (*History, error) {
	src, err := load(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	b := builder{model: m, open: map[int]int{}, History: History{Model: m.checker}}
	s := scanner{parser: parser{src: src}, emit: b.add, line: 1}
	if err = s.scan(); err == nil && b.Invoked == 0 && (!b.nemesis || b.strangers) {
		err = errors.New("no operation of a client found; expected Jepsen's EDN, JSON or text log, with integers as processes")
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, s.line, err)
	}
	return b.finish(), nil
}

func load(r io.Reader) (string, error) {
	tooLarge := fmt.Errorf("the history is larger than %d GiB, which is the limit", MaxSize>>30)
	var src strings.Builder
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if info.Size() > MaxSize {
				return "", tooLarge
			}
			src.Grow(int(info.Size()))
		}
	}
	n, err := io.Copy(&src, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if n > MaxSize {
		return "", tooLarge
	}
	return src.String(), err
}

// builder pairs invocations with completions.
type builder struct {
	History
	model Model
	open  map[int]int // the operation that each process waits for
	clock int64
	// The nemesis alone makes a history, if an idle one. Processes with other names do not.
	nemesis, strangers bool
}

// failed is the Return of an operation that did not happen, until finish drops it.
const failed = -1

func (b *builder) add(e *entry, line int) error {
	if e.process.isNil() {
		return errors.New("the entry has no :process")
	}
	digits, numeric := number(e.process.text)
	if !numeric {
		switch _, ofModel := b.model.kinds[e.f.name()]; {
		case e.process.name() == "nemesis":
			b.nemesis = true
		case ofModel && e.outcome.name() == "invoke":
			return fmt.Errorf("the process %s invokes %s as a client does; expected a history with integers as processes", e.process, e.f)
		default:
			b.strangers = true
		}
		return nil
	}
	process, err := strconv.Atoi(digits)
	if err != nil {
		return fmt.Errorf("the process %s is not an integer of 64 bits", e.process)
	}
	kind, err := b.model.kind(e)
	if err != nil {
		return err
	}
	b.clock++
	i, waiting := b.open[process]
	switch outcome := e.outcome.name(); outcome {
	case "invoke":
		if waiting {
			return fmt.Errorf("process %d invokes while its operation of line %d is still open", process, b.Lines[i].Call)
		}
		b.open[process] = b.Invoked
		if len(b.Ops) == cap(b.Ops) {
			b.Ops = slices.Grow(b.Ops, len(b.Ops)) // append would copy a long history many more times
		}
		b.Ops = append(b.Ops, linear.Op{Client: process, Kind: kind, Call: b.clock, Return: linear.Pending})
		b.Lines = append(b.Lines, Lines{Call: line})
		b.Invoked++
		return b.model.invoke(&b.Ops[b.Invoked-1], e)
	case "ok", "fail", "info":
		if !waiting {
			return fmt.Errorf("process %d completes %s without an invocation", process, e.f)
		}
		if kind != b.Ops[i].Kind {
			return fmt.Errorf("process %d completes %s, but line %d invoked something else", process, e.f, b.Lines[i].Call)
		}
		delete(b.open, process)
		b.Lines[i].Return = line
		switch outcome {
		case "ok":
			b.Ops[i].Return = b.clock
			return b.model.complete(&b.Ops[i], e)
		case "fail":
			b.Ops[i].Return = failed
		}
		return nil
	default:
		return fmt.Errorf("the :type must be invoke, ok, fail or info, found %s", e.outcome)
	}
}

func (b *builder) finish() *History {
	n := 0
	for i := range b.Ops {
		if b.Ops[i].Return != failed {
			b.Ops[n], b.Lines[n] = b.Ops[i], b.Lines[i]
			n++
		}
	}
	b.Ops, b.Lines = b.Ops[:n], b.Lines[:n]
	return &b.History
}
