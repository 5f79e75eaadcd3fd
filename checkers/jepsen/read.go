package jepsen

import (
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// Limits on a history file.
const (
	maxSize  = 1 << 30 // bytes; some five million operations
	maxDepth = 100     // collections within each other
	maxItems = 1 << 20 // in all the collections of one entry
)

// History is a file's operations, ready for [History.Check] or [linear.Check].
type History struct {
	Model linear.Model
	// Ops leaves out the operations that ended in :fail, since they did not happen.
	// Clients are processes, and stamps count entries from 1.
	Ops []linear.Op
	// Lines has the lines of each of Ops.
	Lines []Lines
	// Invoked counts the clients' operations, failed ones included.
	// It is 0 if only the nemesis acted.
	Invoked int
	// Completed counts those that ended in :ok.
	Completed int

	name, src string      // for reading it in another way
	filed     []linear.Op // Ops, stamped in the order of the file
	crowded   bool        // some line holds several entries
	clocks    [len(clockNames)]clock
	decoder   decoder
}

// Lines locates an operation in its file. Return is 0 if it has no completion.
type Lines struct{ Call, Return int }

// Read reads a history in EDN, JSON or Jepsen's text log; name is for errors.
//
// The order of the file is the order in real time, unless the model says otherwise.
// Entries whose process is not an integer belong to the nemesis. An operation that
// ends in :ok has the value of that entry. One that ends in :info, or not at all, stays pending.
// A file may have 1 GiB, and values may nest 100 deep.
func Read(r io.Reader, name string, m Model) (*History, error) {
	src, err := load(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return read(src, name, m)
}

func read(src, name string, m Model) (*History, error) {
	h := &History{Model: m.checker, name: name, src: src, decoder: decoder{model: m}}
	for i := range h.clocks {
		h.clocks[i].name = clockNames[i]
	}
	b := builder{History: h, open: map[int]invocation{}}
	s := scanner{parser: parser{src: src}, emit: b.add, line: 1}
	err := s.scan()
	if err != nil {
		return nil, h.errorAt(s.line, err)
	}
	err = b.finish(s.line)
	if err != nil {
		return nil, err
	}
	err = h.followChosenClock()
	if err != nil {
		return nil, err
	}
	return h, nil
}

func (h *History) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", h.name, line, err)
}

// Place says where Ops[op] is in the file, as in "lines 3-5". If entries share lines, it counts entries too.
func (h *History) Place(op int) string {
	lines, filed := h.Lines[op], h.filed[op]
	place := fmt.Sprintf("line %d", lines.Call)
	if lines.Return > lines.Call {
		place = fmt.Sprintf("lines %d-%d", lines.Call, lines.Return)
	}
	switch {
	case !h.crowded:
		return place
	case filed.Return == linear.Pending:
		return fmt.Sprintf("%s, entry %d", place, filed.Call)
	default:
		return fmt.Sprintf("%s, entries %d-%d", place, filed.Call, filed.Return)
	}
}

func load(r io.Reader) (string, error) {
	tooLarge := fmt.Errorf("the history is larger than %d GiB, which is the limit", maxSize>>30)
	size := sizeOf(r)
	if size > maxSize {
		return "", tooLarge
	}
	var src strings.Builder
	src.Grow(int(size))
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	n, err := io.Copy(&src, io.LimitReader(decoded, maxSize+1))
	if n > maxSize {
		return "", tooLarge
	}
	return src.String(), err
}

// sizeOf returns the size of a file, and 0 for any other reader.
func sizeOf(r io.Reader) int64 {
	file, ok := r.(fs.File)
	if !ok {
		return 0
	}
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
