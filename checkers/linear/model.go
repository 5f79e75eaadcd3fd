package linear

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Model is a store of independent keys, each holding a string.
type Model struct {
	// Initial is the value of a key that was never written.
	Initial string
	// Literal says that values are already in a notation, such as nil or 3,
	// and are described without quotes.
	Literal bool
	// Cite, if set, says where the operation at an index of the history comes from,
	// such as "process 2, line 7". A reason has that after each operation that it names.
	Cite func(op int) string
}

// KV is the model whose keys start as "".
var KV Model

// Describe is [Op.String] in the model's notation. Long values lose their middle.
func (m Model) Describe(o Op) string {
	switch {
	case o.Failed:
		return m.describe(&o, true) + " (failed)"
	case o.Return == Pending:
		return m.describe(&o, true) + " (no reply)"
	}
	return m.describe(&o, false)
}

// cited words an operation of a history for a reason.
func (m Model) cited(history []Op, op int) string {
	if m.Cite == nil {
		return m.Describe(history[op])
	}
	return fmt.Sprintf("%s (%s)", m.Describe(history[op]), m.Cite(op))
}

func (m Model) describe(o *Op, pending bool) string {
	text := o.Kind.String()
	if o.Key != "" {
		text += " " + show(o.Key, true)
	}
	switch o.Kind {
	case Get:
		if !pending {
			text += " → " + m.show(o.Result)
		}
	case Put, Append:
		text += " " + m.show(o.Value)
	case CAS:
		text += fmt.Sprintf(" from %s to %s", m.show(o.Expect), m.show(o.Value))
		if !pending && o.Result != o.Expect {
			text += " → failed, found " + m.show(o.Result)
		}
	case Txn:
		steps := make([]string, len(o.Steps))
		for i := range o.Steps {
			steps[i] = m.describe(&o.Steps[i], pending)
		}
		text += " [" + strings.Join(steps, ", ") + "]"
	case Acquire, Release:
	}
	return text
}

func (m Model) show(value string) string { return show(value, m.Literal) }

// show makes text short and printable, quoting it unless it can stay bare.
func show(text string, bare bool) string {
	const head, tail = 24, 56
	runes := []rune(text)
	if len(runes) > head+tail+1 {
		text = string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
	}
	if bare && text != "" && !strings.ContainsFunc(text, unprintable) {
		return text
	}
	return strconv.Quote(text)
}

func unprintable(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) }
