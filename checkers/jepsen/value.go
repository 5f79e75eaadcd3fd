package jepsen

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
)

// value is a datum of EDN or JSON. Tags are not kept.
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

// canonical returns EDN that is the same for equal values, however they were spelled.
func (v value) canonical() (string, error) {
	switch {
	case v.isNil():
		return "nil", nil
	case v.kind == str:
		return strconv.Quote(v.text), nil
	case v.kind == keyword, v.text == "true", v.text == "false", strings.HasPrefix(v.text, `\`):
		return v.text, nil
	case v.kind == atom:
		if n, ok := number(v.text); ok {
			return n, nil
		}
		if otherNumber.MatchString(v.text) {
			return v.text, nil
		}
		return "", fmt.Errorf("%s is not a value; a string needs double quotes", v)
	}
	var items []string
	for i, item := range v.items {
		text, err := item.canonical()
		if err != nil {
			return "", err
		}
		if v.kind == mapping && i%2 == 1 {
			items[len(items)-1] += " " + text
		} else {
			items = append(items, text)
		}
	}
	if v.kind == sequence {
		return "[" + strings.Join(items, " ") + "]", nil
	}
	slices.Sort(items)
	if v.kind == set {
		return "#{" + strings.Join(items, " ") + "}", nil
	}
	return "{" + strings.Join(items, ", ") + "}", nil
}

// otherNumber matches the numbers that Clojure prints in one way only: ratios, infinities and NaN.
var otherNumber = regexp.MustCompile(`^(-?\d+/\d+|##-?Inf|##NaN)$`)

// number spells 3, +3, 3N and 3.0 alike. Integers keep all their digits.
func number(text string) (string, bool) {
	if digits, negative := strings.CutPrefix(strings.TrimPrefix(strings.TrimSuffix(text, "N"), "+"), "-"); allDigits(digits) {
		switch digits = strings.TrimLeft(digits, "0"); {
		case digits == "":
			return "0", true
		case negative:
			return "-" + digits, true
		default:
			return digits, true
		}
	}
	f, err := strconv.ParseFloat(strings.TrimSuffix(text, "M"), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return "", false
	}
	if f == 0 {
		return "0", true
	}
	return strconv.FormatFloat(f, 'f', -1, 64), true
}

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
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
	default:
		quoted := fmt.Sprintf("%.40q", v.text)
		if v.kind == str {
			return quoted
		}
		return quoted[1 : len(quoted)-1]
	}
}
