package recording

// This file joins the fields that a node describes with its annotations of them. Values are opaque texts:
// all that is known of one comes from its field's name and from its annotation.

import (
	"strings"

	"github.com/quorumsim/quorumsim/sim"
)

// The names to which [sim.Describer] gives a meaning.
const (
	logField  = "log"
	roleField = "role"
)

// A State is a node's fields at one time.
type State []Field

// A Field is one part of a node's state.
type Field struct {
	sim.Field
	// Items are the parts of the value. One that is not annotated as a list is a single item, or none if it is empty.
	Items []string
	// Volatile says that the node is not meant to remember the value across a restart. A role always is.
	Volatile bool
}

func (f Field) isRole() bool { return strings.EqualFold(f.Name, roleField) }

// Described returns the state that an event describes, or nil if it is of another kind.
func (e *Event) Described() (state State) {
	for _, plain := range e.State {
		f := Field{Field: plain}
		for _, a := range e.Annotations {
			if a.Field == f.Name {
				f.Items, f.Volatile = a.Items, a.Volatile
			}
		}
		if len(f.Items) == 0 && f.Value != "" {
			f.Items = []string{f.Value}
		}
		f.Volatile = f.Volatile || f.isRole()
		state = append(state, f)
	}
	return state
}

// Field returns the field of that name, if there is one.
func (s State) Field(name string) (Field, bool) {
	for _, f := range s {
		if f.Name == name {
			return f, true
		}
	}
	return Field{}, false
}

// Log returns the node's log, whose value is empty if the node describes none.
func (s State) Log() Field {
	log, _ := s.Field(logField)
	return log
}

// Role returns the node's role, if it describes one.
func (s State) Role() (string, bool) {
	for _, f := range s {
		if f.isRole() {
			return f.Value, true
		}
	}
	return "", false
}
