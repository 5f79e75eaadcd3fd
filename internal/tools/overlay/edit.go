package overlay

import (
	"fmt"
	"strings"
)

// A place is a top-level declaration in a file of the standard library, named by the
// start of its first line.
type place struct{ file, declaration string }

// An edit replaces the one occurrence of old in a place. With no old it adds to the start
// of the declaration's body.
type edit struct {
	place
	old, new string
}

func in(file, declaration string) place { return place{file, declaration} }

func (p place) first(code string) edit          { return edit{p, "", code + "\n"} }
func (p place) before(anchor, code string) edit { return edit{p, anchor, code + anchor} }
func (p place) after(anchor, code string) edit  { return edit{p, anchor, anchor + code} }
func (p place) replace(old, code string) edit   { return edit{p, old, code} }

func (e edit) apply(source string) (string, error) {
	head, rest, found := strings.Cut(source, "\n"+e.declaration)
	if !found {
		return "", fmt.Errorf("%s has no %q", e.file, e.declaration)
	}
	head += "\n" + e.declaration
	if e.old == "" {
		opening, body, _ := strings.Cut(rest, "\n")
		return head + opening + "\n" + e.new + body, nil
	}
	body, _, _ := strings.Cut(rest, "\n}\n")
	if n := strings.Count(body+"\n", e.old); n != 1 {
		return "", fmt.Errorf("%s: %q holds %q %d times, not once", e.file, e.declaration, e.old, n)
	}
	return head + strings.Replace(rest, e.old, e.new, 1), nil
}
