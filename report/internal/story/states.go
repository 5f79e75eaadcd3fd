package story

// This file quotes from the states that nodes describe. A long value loses its beginning,
// since the end of a log is where nodes differ.

import (
	"slices"
	"unicode/utf8"

	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/sim"
)

// maxValueWidth lets two logs fit on one line.
const maxValueWidth = 56

// shorten returns a field's value if that is short. Of a long one it returns the last items that fit,
// or else the last characters.
func shorten(field recording.Field) string {
	value := []rune(field.Value)
	if len(value) <= maxValueWidth {
		return field.Value
	}
	end := ""
	for _, item := range slices.Backward(field.Items) {
		longer := ", " + item + end
		if utf8.RuneCountInString(longer) > maxValueWidth {
			break
		}
		end = longer
	}
	if end == "" {
		end = string(value[len(value)-maxValueWidth:])
	}
	return "…" + end
}

// summarize words a state with its long values shortened.
func summarize(state recording.State) string {
	fields := make([]sim.Field, len(state))
	for i, field := range state {
		fields[i] = sim.Field{Name: field.Name, Value: shorten(field)}
	}
	return wording.State(fields)
}

// logAfter quotes a node's log as it is after the handler that made an event, if that is known.
func (f *focus) logAfter(e *event) string { return quoteLog(f.StateAfter(e).Log()) }

// logChange is like logAfter, but also quotes the log from before the handler, unless that has only grown.
func (f *focus) logChange(e *event) string {
	before := f.StateBefore(e).Log()
	after := f.StateAfter(e).Log()
	if after.Value == "" || startsWith(after.Items, before.Items) {
		return quoteLog(after)
	}
	return quoteLogs(before, after)
}

func startsWith(items, prefix []string) bool {
	return len(items) >= len(prefix) && slices.Equal(items[:len(prefix)], prefix)
}

func quoteLog(log recording.Field) string { return wording.Enclosed(" [log ", shorten(log), "]") }

func quoteLogs(before, after recording.Field) string {
	return " [log " + shorten(before) + " → " + shorten(after) + "]"
}
