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

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// Format is a syntax that [Write] can write.
type Format uint8

// The formats. Both have one entry on each line.
const (
	JSON Format = iota
	EDN
)

var syntaxes = [...]struct{ entry, pair, null string }{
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
	at      int64
	returns int // 1 for a return, which follows the calls of its instant
	op      int
}

// Write writes a history of gets, puts, appends and CASes, which the model "kv"
// reads back to the same verdict. A CAS that found another value is :ok with
// that value, a failed operation ends in :fail and a pending one in :info, and
// processes are numbered by [linear.Processes]. A history that cannot be written leaves w untouched.
func Write(w io.Writer, history []linear.Op, format Format) error {
	events := make([]event, 0, 2*len(history))
	for i, op := range history {
		if op.Kind > linear.CAS {
			return fmt.Errorf("cannot write %s: the model kv has no such operation", op)
		}
		if slices.ContainsFunc([]string{op.Key, op.Value, op.Expect, op.Result}, func(s string) bool { return !utf8.ValidString(s) }) {
			return fmt.Errorf("cannot write %s: EDN and JSON hold only UTF-8", op)
		}
		events = append(events, event{op.Call, 0, i}, event{op.Return, 1, i})
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), a.returns-b.returns, a.op-b.op) })

	processes, syntax, out := linear.Processes(history), syntaxes[format], bufio.NewWriter(w)
	for index, e := range events {
		op := &history[e.op]
		outcome := "invoke"
		switch {
		case e.returns == 0:
		case op.Failed:
			outcome = "fail"
		case op.Return == linear.Pending:
			outcome = "info"
		default:
			outcome = "ok"
		}
		value := syntax.null
		switch {
		case outcome == "ok" && (op.Kind == linear.Get || op.Kind == linear.CAS && op.Result != op.Expect):
			value = quote(op.Result)
		case op.Kind == linear.CAS:
			value = fmt.Sprintf(syntax.pair, quote(op.Expect), quote(op.Value))
		case op.Kind != linear.Get:
			value = quote(op.Value)
		}
		if _, err := fmt.Fprintf(out, syntax.entry, index, processes[e.op], outcome, op.Kind, quote(op.Key), value); err != nil {
			return err
		}
	}
	return out.Flush()
}

// quote returns a string literal of JSON, which Clojure reads too.
func quote(text string) string {
	literal, _ := json.Marshal(text) //nolint:errchkjson // a string always has one
	return string(literal)
}
