package text

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Printable returns s with every control character, line breaks included, written as an escape.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRune(r)
		b.WriteString(quoted[1 : len(quoted)-1])
	}
	return b.String()
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellWord returns s as one word of a POSIX shell command.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(Printable(s), "'", `'\''`) + "'"
}

// Count returns "1 fault" or "4,812 faults".
func Count[N int | int64 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number returns n with its thousands separated.
func Number[N int | int64 | uint64](n N) string {
	s := fmt.Sprint(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Unknown returns the error for a name that is not among the valid ones.
// It suggests the nearest if one is near, and otherwise lists them all.
func Unknown(what, name string, valid []string) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %.60q; there are none", what, name)
	}
	nearest, least := "", 1+len(name)/3
	for _, v := range valid {
		if len(name) > 2*len(v)+2 {
			continue
		}
		if d := Distance(strings.ToLower(name), strings.ToLower(v)); d <= least && d < len(v) {
			nearest, least = v, d-1
		}
	}
	if nearest != "" {
		return fmt.Errorf("unknown %s %.60q; did you mean %q?", what, name, nearest)
	}
	return fmt.Errorf("unknown %s %.60q; choose from %s", what, name, strings.Join(valid, ", "))
}

// Distance is Levenshtein's: how many letters must be added, dropped or changed.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Spelling returns the valid name that differs from name only in letter case, or else name.
func Spelling(name string, valid []string) string {
	for _, v := range valid {
		if strings.EqualFold(v, name) && !slices.Contains(valid, name) {
			return v
		}
	}
	return name
}

var rawInJSON = regexp.MustCompile(`[\x7f-\x9f]`)

// PrintableJSON escapes the control characters that encoding/json leaves in strings.
func PrintableJSON(data []byte) []byte {
	if !slices.Contains(data, 0x7f) && !slices.Contains(data, 0xc2) { // The others begin with 0xc2 in UTF-8.
		return data
	}
	return rawInJSON.ReplaceAllFunc(data, func(r []byte) []byte { return fmt.Appendf(nil, `\u%04x`, r[len(r)-1]) })
}

// Clip cuts a text that has more than so many characters, and ends it in an ellipsis.
func Clip(s string, most int) string {
	if len(s) > most && len(fmt.Sprintf("%.*s", most, s)) < len(s) {
		return fmt.Sprintf("%.*s…", most-1, s)
	}
	return s
}
