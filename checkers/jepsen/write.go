package jepsen

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quorumsim/quorumsim/checkers/internal/process"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

// Format is a syntax that [Write] can write.
type Format uint8

// The formats. Both have one entry on each line.
const (
	JSON Format = iota
	EDN
)

// A syntax has the formats of an entry and of a pair, and the word for no value.
type syntax struct{ entry, pair, null string }

var syntaxes = [...]syntax{
	JSON: {`{"index":%d,"process":%d,"type":"%s","f":"%s","key":%s,"value":%s}` + "\n", "[%s,%s]", "null"},
	EDN:  {"{:index %d, :process %d, :type :%s, :f :%s, :key %s, :value %s}\n", "[%s %s]", "nil"},
}

// FormatOf returns the format that a file's extension asks for.
func FormatOf(filename string) (Format, error) {
	switch strings.ToLower(filepath.Ext(filename)) {
	case ".json", ".jsonl", ".ndjson":
		return JSON, nil
	case ".edn":
		return EDN, nil
	default:
		return 0, fmt.Errorf("cannot tell a history's format from the name %q; end it in .jsonl, .json or .edn", filename)
	}
}

// event is the call or the return of an operation.
type event struct {
	at    int64
	phase int
	op    int
}

// The phases. A return follows the calls of its instant, since equal stamps count as concurrent.
const (
	calling = iota
	returning
)

// Write writes a history of gets, puts, appends and CASes, which the model "kv" reads back to the same verdict.
// A history that cannot be written leaves w untouched.
//
// A CAS that found another value is :ok with that value. A failed operation ends in :fail, and a pending one in :info.
// A client that calls while an earlier operation is open goes on under a new process number.
func Write(w io.Writer, history []linear.Op, format Format) error {
	events := make([]event, 0, 2*len(history))
	spans := make([]process.Span, len(history))
	for i, op := range history {
		if err := checkWritable(op); err != nil {
			return err
		}
		events = append(events, event{op.Call, calling, i}, event{op.Return, returning, i})
		spans[i] = process.Span{Client: op.Client, Call: op.Call, Return: op.Return}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), a.phase-b.phase, a.op-b.op) })

	processes := process.Numbers(spans)
	syntax := syntaxes[format]
	out := bufio.NewWriter(w)
	for index, e := range events {
		op := &history[e.op]
		outcome := outcomeOf(op, e.phase)
		_, err := fmt.Fprintf(out, syntax.entry, index, processes[e.op], outcome, op.Kind, quote(op.Key), syntax.value(op, outcome))
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func checkWritable(op linear.Op) error {
	if op.Kind > linear.CAS {
		return fmt.Errorf("cannot write %s: the model kv has no such operation", op)
	}
	for _, field := range []string{op.Key, op.Value, op.Expect, op.Result} {
		if !utf8.ValidString(field) {
			return fmt.Errorf("cannot write %s: EDN and JSON hold only UTF-8", op)
		}
	}
	return nil
}

// outcomeOf returns the :type of an entry.
func outcomeOf(op *linear.Op, phase int) string {
	switch {
	case phase == calling:
		return "invoke"
	case op.Failed:
		return "fail"
	case op.Return == linear.Pending:
		return "info"
	default:
		return "ok"
	}
}

// value returns the :value of an entry.
func (s syntax) value(op *linear.Op, outcome string) string {
	onlyRead := op.Kind == linear.Get || op.Kind == linear.CAS && op.Result != op.Expect
	switch {
	case outcome == "ok" && onlyRead:
		return quote(op.Result)
	case op.Kind == linear.Get:
		return s.null
	case op.Kind == linear.CAS:
		return fmt.Sprintf(s.pair, quote(op.Expect), quote(op.Value))
	default:
		return quote(op.Value)
	}
}

// quote returns a string literal of JSON, which Clojure reads too.
func quote(text string) string {
	literal, _ := json.Marshal(text) //nolint:errchkjson // a string always has one
	return string(literal)
}
