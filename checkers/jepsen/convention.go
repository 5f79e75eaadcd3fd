package jepsen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

// Convention is a point on which the writers of histories differ. [Model.With] settles it.
// Messages name it as the flag of simrun check, as in "--order time".
type Convention struct {
	Name    string
	Choices []string
	About   string // the help of that flag
	field   func(*choices) *string
}

// choices holds what was chosen for each convention, or "".
type choices struct {
	order, nilReads, arguments, locks string
	initial                           bool // the initial value was given
}

// The choices that differ from a default.
const (
	byFile         = "file"
	anyValue       = "any"
	fromInvocation = "invocation"
	oneLock        = "one"
	lockInPair     = "pair"
	lockIsValue    = "value"
)

// Conventions lists what [Model.With] takes.
func Conventions() []Convention {
	return []Convention{
		{
			Name: "order", Choices: append([]string{byFile}, clockNames[:]...),
			About: "the `SOURCE` of the order in real time: file, time or index (default: all must lead to one verdict)",
			field: func(c *choices) *string { return &c.order },
		},
		{
			Name: "nil-reads", Choices: []string{"exact", anyValue},
			About: "`HOW` a read of nil counts: exact, or any for a value unknown, as in Knossos (default exact)",
			field: func(c *choices) *string { return &c.nilReads },
		},
		{
			Name: "arguments", Choices: []string{"completion", fromInvocation},
			About: "the `ENTRY` of an :ok operation that tells what it wrote: completion or invocation (default completion)",
			field: func(c *choices) *string { return &c.arguments },
		},
		{
			Name: "locks", Choices: []string{oneLock, lockInPair, lockIsValue},
			About: "`HOW` values name locks: one for a single lock, pair for [name x], or value (default: only [name nil] does)",
			field: func(c *choices) *string { return &c.locks },
		},
	}
}

// With returns the model with one of the [Conventions] settled.
func (m Model) With(convention, choice string) (Model, error) {
	var names []string
	for _, c := range Conventions() {
		names = append(names, c.Name)
		if c.Name != convention {
			continue
		}
		choice = text.Spelling(choice, c.Choices)
		if !slices.Contains(c.Choices, choice) {
			return Model{}, fmt.Errorf("%q is not one of %s", choice, strings.Join(c.Choices, ", "))
		}
		*c.field(&m.choices) = choice
		return m, nil
	}
	return Model{}, text.Unknown("convention", convention, names)
}
