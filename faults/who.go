package faults

import (
	"iter"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/sim"
)

// Who aims a fault: names and roles, separated by commas. A name is "n2" or "c1"; "n2a" and "n2b" tell twins apart.
// Roles are resolved when the fault starts.
type Who string

// The roles.
const (
	Leader   Who = "leader"   // the node that last led the highest epoch, or n1 if none has
	Former   Who = "former"   // the node that led before that one
	Follower Who = "follower" // one random voter besides the leader; name it twice for two
	Outsider Who = "outsider" // one random node that is not a voter
	That     Who = "that"     // the node whose observation fired the fault
	Peer     Who = "peer"     // the other end of the message that fired it
	Others   Who = "others"   // every node that the fault has not named so far
	All      Who = "all"      // every node
	Clients  Who = "clients"  // every client
)

// nodeNames spares the generator from making the same few strings for every seed.
var nodeNames = func() (names [sim.MaxNodes + 1]Who) {
	for id := range names {
		names[id] = Who(sim.ID(id).String())
	}
	return names
}()

// Name returns the Who for some nodes or clients.
func Name(ids ...sim.ID) (who Who) {
	for _, id := range ids {
		if id.IsClient() {
			who = who.And(Who(id.String()))
		} else {
			who = who.And(nodeNames[id])
		}
	}
	return who
}

func nameAll(nodes sim.NodeSet) (who Who) {
	for id := range nodes.All() {
		who = who.And(Name(id))
	}
	return who
}

// And returns both.
func (w Who) And(other Who) Who {
	if w == "" || other == "" {
		return w + other
	}
	return w + "," + other
}

// Terms yields each name and role.
func (w Who) Terms() iter.Seq[Who] {
	return func(yield func(Who) bool) {
		for rest := string(w); rest != ""; {
			var term string
			term, rest, _ = strings.Cut(rest, ",")
			if !yield(Who(strings.TrimSpace(term))) {
				return
			}
		}
	}
}

// Named returns the nodes that are aimed at by name.
func (w Who) Named() (nodes sim.NodeSet) {
	for term := range w.Terms() {
		if id, _ := term.Split(); id != 0 {
			nodes |= sim.SetOf(id)
		}
	}
	return nodes
}

// Split takes one name apart into its address and the letter of a twin, if any. For a role the address is zero.
func (w Who) Split() (id sim.ID, twin string) {
	if len(w) < 2 || w[1] < '0' || w[1] > '9' {
		return 0, ""
	}
	name := string(w)
	if last := len(name) - 1; name[0] == 'n' && (name[last] == 'a' || name[last] == 'b') {
		name, twin = name[:last], name[last:]
	}
	number := 0
	for _, digit := range []byte(name[1:]) {
		if digit < '0' || digit > '9' || number > sim.MaxClients {
			return 0, ""
		}
		number = number*10 + int(digit-'0')
	}
	switch {
	case name[0] == 'n' && number <= sim.MaxNodes:
		return sim.ID(number), twin
	case name[0] == 'c' && number > 0:
		return sim.ClientID(number), ""
	}
	return 0, ""
}

// Names returns the Who that names exactly these instances. Twins who are both there get their common name.
func Names(envs []*sim.Env) (who Who) {
	for i, e := range envs {
		twinAt := slices.IndexFunc(envs, func(other *sim.Env) bool { return other != e && other.ID() == e.ID() })
		switch {
		case twinAt < 0:
			who = who.And(Who(e.Name()))
		case twinAt > i: // The first of the two speaks for both.
			who = who.And(Name(e.ID()))
		}
	}
	return who
}

// SetOf returns the nodes that some instances are copies of.
func SetOf(envs []*sim.Env) (nodes sim.NodeSet) {
	for _, e := range envs {
		nodes |= sim.SetOf(e.ID())
	}
	return nodes
}
