package faults

import (
	"strings"

	"github.com/quorumsim/quorumsim/sim"
)

// The pieces of which kinds make their words for the trace and the story.

// list returns "n1, n3".
func list(envs []*sim.Env) string { return strings.ReplaceAll(string(Names(envs)), ",", ", ") }

// agree returns the words that fit the number of some nodes.
func agree(envs []*sim.Env, one, several string) string {
	if SetOf(envs).Len() > 1 {
		return several
	}
	return one
}

// tell returns a Tell that says something of the action's nodes: of one, or of several.
func tell(one, several string) func(*Action) string {
	return func(a *Action) string { return list(a.Node) + " " + agree(a.Node, one, several) }
}

// tellOf says something of a part that each of the action's nodes has, such as "the disk of n1 hangs".
func (a *Action) tellOf(part, one, several string) string {
	return "the " + agree(a.Node, part, part+"s") + " of " + list(a.Node) + " " + agree(a.Node, one, several)
}
