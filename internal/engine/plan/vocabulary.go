package plan

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A Vocabulary is what the faults of one scenario can speak of.
type Vocabulary struct {
	Nodes, Clients int // Nodes includes spares
	Byzantine      sim.NodeSet
	Kinds          []*faults.Kind // the target's own
	Lies           []faults.Lie
	Processes      bool // the nodes are whole programs
	// Messages and Marks are those that the target declares. If it declares none, any name is taken.
	Messages, Marks []string
}

// Kind returns the kind of that name, or nil.
func (v *Vocabulary) Kind(name string) *faults.Kind {
	for _, kinds := range [...][]*faults.Kind{v.Kinds, faults.Kinds} {
		for _, k := range kinds {
			if k.Name == name {
				return k
			}
		}
	}
	return nil
}

// Has reports whether the scenario has a node or client at an address. The zero ID stands for all, and so it has.
func (v *Vocabulary) Has(id sim.ID) bool {
	if id.IsClient() {
		return id.Client() <= v.Clients
	}
	return int(id) <= v.Nodes
}

// AllKinds returns the built-in kinds, then the target's own.
func (v *Vocabulary) AllKinds() []*faults.Kind { return slices.Concat(faults.Kinds, v.Kinds) }

// KindNames returns the names of AllKinds.
func (v *Vocabulary) KindNames() (names []string) {
	for _, k := range v.AllKinds() {
		names = append(names, k.Name)
	}
	return names
}

// Respell gives the names in a fault, which a person may have typed in any letter case, their declared case.
func (v *Vocabulary) Respell(f *faults.Fault) {
	f.Do = text.Spelling(f.Do, v.KindNames())
	if kind := v.Kind(f.Do); kind != nil {
		f.How = text.Spelling(f.How, v.hows(kind))
	}
	aims := Aims(f)
	for _, who := range append(aims[:], &f.On) {
		*who = faults.Who(strings.ToLower(strings.ReplaceAll(string(*who), " ", "")))
	}
	f.Message = text.Spelling(f.Message, v.Messages)
	f.When = v.respellTrigger(f.When)
}

func (v *Vocabulary) respellTrigger(when string) string {
	kind, name := v.parseTrigger(strings.ToLower(when))
	switch {
	case kind == trace.Marks && name != "":
		return text.Spelling(when, v.Marks)
	case when == "":
		return ""
	case name == "":
		return kind.String()
	}
	_, message, _ := strings.Cut(when, " ")
	if isOfMessages(kind) {
		message = text.Spelling(message, v.Messages)
	}
	return kind.String() + " " + message
}
