package oracle

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// Words are what is left to read of a statement. A reader takes from them only what it knows to be true.
type words struct {
	rest     string
	cut      bool  // the line was too long, so it may end anywhere
	mentions []int // the IDs of the faults, messages, operations and elections that it has told of
}

// shortestCut is less than any line is cut to. A shorter one that ends in an ellipsis must account for that too.
const shortestCut = 70

func read(statement string) words {
	rest, cut := strings.CutSuffix(statement, "…")
	if !cut || utf8.RuneCountInString(rest) < shortestCut {
		return words{rest: statement}
	}
	return words{rest: rest, cut: true}
}

func (w *words) done() bool { return w.rest == "" }

// take reads past some texts if they come next, and otherwise reads nothing.
func (w *words) take(texts ...string) bool {
	truth := text.Printable(strings.Join(texts, ""))
	if rest, found := strings.CutPrefix(w.rest, truth); found {
		w.rest = rest
		return true
	}
	if w.cut && strings.HasPrefix(truth, w.rest) {
		w.rest = ""
		return true
	}
	return false
}

// goesOn is take for a text that brings in an optional part.
func (w *words) goesOn(opening string) bool { return !w.done() && w.take(opening) }

// attempt reads with a function, and reads nothing if that fails.
func (w *words) attempt(reader func() bool) bool {
	before := *w
	if reader() {
		return true
	}
	*w = before
	return false
}

// takeValue reads a value of a state, or an ellipsis and its end.
func (w *words) takeValue(value string) bool {
	if w.take(value) {
		return true
	}
	for i := range value {
		if w.take("…", value[i:]) {
			return true
		}
	}
	return false
}

// takeLog reads the log of a state, which must have one.
func (w *words) takeLog(state []sim.Field) bool {
	log, known := field(state, "log")
	return known && w.takeValue(log)
}

// takeText reads the contents of a message.
func (w *words) takeText(contents string) bool { return contents == "" || w.take(": ", contents) }

// takeList reads items that are separated by commas, or by "and". Item reads one.
func (w *words) takeList(item func() bool) bool {
	if !item() {
		return false
	}
	for !w.done() && w.attempt(func() bool { return (w.take(", ") || w.take(" and ")) && item() }) {
	}
	return true
}

// takeNames reads a list of some of these names, each at most once, and returns them. After each, more reads on.
func (w *words) takeNames(names []string, more func(name string) bool) (taken []string, ok bool) {
	names = slices.SortedFunc(slices.Values(names), func(a, b string) int { return len(b) - len(a) }) // n1 begins n10.
	ok = w.takeList(func() bool {
		for _, name := range names {
			if !slices.Contains(taken, name) && w.attempt(func() bool { return w.take(name) && more(name) }) {
				taken = append(taken, name)
				return true
			}
		}
		return false
	})
	return taken, ok
}

// takeSome reads a list of some of these names.
func (w *words) takeSome(names []string) ([]string, bool) {
	return w.takeNames(names, func(string) bool { return true })
}

// takeAll reads a list of just these names.
func (w *words) takeAll(names []string) bool {
	taken, ok := w.takeSome(names)
	return ok && (len(taken) == len(distinct(names)) || w.cut && w.done())
}

func (w *words) mention(e *event) { w.mentions = append(slices.Clip(w.mentions), e.ID) }

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func field(state []sim.Field, name string) (string, bool) {
	for _, f := range state {
		if f.Name == name {
			return f.Value, true
		}
	}
	return "", false
}

// number returns the first form for one of something, and the second for several.
func number(count int, one, several string) string {
	if count > 1 {
		return several
	}
	return one
}
