package jepsen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A speller turns values into the strings that the checker compares, and keeps
// what a file's spellings leave in doubt.
type speller struct {
	integer      bool   // some number is written as an integer
	wholeDecimal string // the first one written like 1.0
}

// canonical returns EDN that is the same for equal values, however they were spelled, and differs for all others.
func (s *speller) canonical(v value) (string, error) {
	switch {
	case v.isNil():
		return "nil", nil
	case v.kind == str:
		return literal(v.text), nil
	case v.kind == tagged:
		inner, err := s.canonical(normalized(v.text, v.items[0]))
		return v.text + " " + inner, err
	case v.kind == keyword, v.text == "true", v.text == "false":
		return v.text, nil
	case strings.HasPrefix(v.text, `\`):
		return character(v.text), nil
	case v.kind == atom:
		return s.number(v.text)
	default:
		return s.collection(v)
	}
}

func (s *speller) number(text string) (string, error) {
	exact, err := number(text)
	switch {
	case !isInteger(exact):
	case exact == text || !strings.ContainsAny(text, ".eEM"):
		s.integer = true
	case s.wholeDecimal == "":
		s.wholeDecimal = text
	}
	return exact, err
}

// normalized picks one spelling for the datum of each of EDN's own tags.
func normalized(tag string, v value) value {
	switch tag {
	case "#uuid":
		v.text = strings.ToLower(v.text)
	case "#inst":
		at, err := time.Parse(time.RFC3339Nano, v.text)
		if err == nil {
			v.text = at.UTC().Format(time.RFC3339Nano)
		}
	}
	return v
}

func (s *speller) collection(v value) (string, error) {
	items := make([]string, len(v.items))
	for i, item := range v.items {
		text, err := s.canonical(item)
		if err != nil {
			return "", err
		}
		items[i] = text
	}
	switch v.kind {
	case sequence:
		return "[" + strings.Join(items, " ") + "]", nil
	case set:
		err := sortDistinct(items, "a set")
		return "#{" + strings.Join(items, " ") + "}", err
	default:
		var keys, pairs []string
		for pair := range slices.Chunk(items, 2) {
			keys = append(keys, pair[0])
			pairs = append(pairs, pair[0]+" "+pair[1])
		}
		slices.Sort(pairs)
		return "{" + strings.Join(pairs, ", ") + "}", sortDistinct(keys, "a map")
	}
}

// sortDistinct sorts members, and refuses a repeated one: readers disagree on what it means.
func sortDistinct(members []string, of string) error {
	slices.Sort(members)
	for i := 1; i < len(members); i++ {
		if members[i] == members[i-1] {
			return fmt.Errorf("%s has %s twice", of, excerpt(members[i]))
		}
	}
	return nil
}

// quoting watches the keys or the values of kv, which are strings. A bare 1 can
// stand for "1" only as long as the file does not use both forms.
type quoting struct {
	bare, quoted string // the first of each form
}

// plain returns the string that v stands for.
func (q *quoting) plain(v value, s *speller) (string, error) {
	text := v.text
	if v.kind != str {
		var err error
		text, err = s.canonical(v)
		if err != nil {
			return "", err
		}
		q.bare = cmp.Or(q.bare, text)
	} else if q.quoted == "" && readsAsBare(text) {
		q.quoted = literal(text)
	}
	if q.bare != "" && q.quoted != "" {
		return "", fmt.Errorf("kv holds strings, and cannot tell whether the quotes matter in %s and %s; quote both",
			excerpt(q.bare), excerpt(q.quoted))
	}
	return text, nil
}

// readsAsBare reports whether a string could be taken for a value of another type.
func readsAsBare(text string) bool {
	switch {
	case text == "":
		return false
	case text == "true", text == "false", strings.IndexByte(`:\#[{`, text[0]) >= 0:
		return true
	default:
		return strings.Trim(text, "-0123456789./") == ""
	}
}
