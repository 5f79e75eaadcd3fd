package jepsen

import (
	"fmt"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

type valueKind uint8

const (
	absent   valueKind = iota
	atom               // nil, a number, a boolean, a character or a symbol
	keyword            // its text starts with the colon
	str                // its text is unescaped
	sequence           // a vector, list or array
	set
	mapping // keys and values alternate
	tagged  // its text is the tag, and its one item the datum
)

// value is a datum of EDN or JSON.
type value struct {
	kind  valueKind
	text  string
	items []value
}

func (v value) isNil() bool {
	return v.kind == absent || v.kind == atom && (v.text == "nil" || v.text == "null")
}

func (v value) isPair() bool { return v.kind == sequence && len(v.items) == 2 }

// name reads :read, "read" and ":READ" alike. Other values have no name.
func (v value) name() string {
	if v.kind != keyword && v.kind != str {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(v.text), ":"))
}

// String describes v briefly for an error message, without control characters.
func (v value) String() string {
	switch v.kind {
	case absent:
		return "nothing"
	case sequence:
		return fmt.Sprintf("a list of %d", len(v.items))
	case set:
		return "a set"
	case mapping:
		return "a map"
	case tagged:
		return "a value tagged " + value{kind: atom, text: v.text}.String()
	default:
		quoted := fmt.Sprintf("%.40q", v.text)
		if v.kind == str {
			return quoted
		}
		return quoted[1 : len(quoted)-1]
	}
}

// excerpt makes a piece of the file fit for a message.
func excerpt(piece string) string {
	const longest = 60
	return text.Printable(text.Clip(piece, longest))
}
