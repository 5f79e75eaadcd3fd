package wording

// This file joins the parts of a sentence, some of which may be absent.

import "strings"

// Prefixed returns s after a prefix, or nothing if s is empty.
func Prefixed(prefix, s string) string { return Enclosed(prefix, s, "") }

// Enclosed returns s between two texts, or nothing if s is empty.
func Enclosed(before, s, after string) string {
	if s == "" {
		return ""
	}
	return before + s + after
}

// List returns "a, b and c".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Clause returns "n1 is down" or "n1 and n2 are down", and nothing if there are no subjects.
func Clause(subjects []string, singular, plural string) string {
	switch len(subjects) {
	case 0:
		return ""
	case 1:
		return subjects[0] + " " + singular
	default:
		return List(subjects) + " " + plural
	}
}
