package faults

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/sim"
)

// Who aims a fault: names and roles, separated by commas. A name is "n2" or "c1"; "n2a" and "n2b" tell twins apart.
// Roles are resolved when the fault starts.
type Who string

// MaxNames is the most names and roles in one Who: well above every node, twin and client.
const MaxNames = 2000

// ErrTooManyNames is the error for more.
var ErrTooManyNames = fmt.Errorf("a list has at most %s names and roles", text.Number(MaxNames))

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

var roles = []string{"leader", "former", "follower", "outsider", "that", "peer", "others", "all", "clients"}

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

func (v *Vocabulary) validateWho(f *Fault, who Who, clientsToo bool) error {
	if strings.Count(string(who), ",") >= MaxNames {
		return ErrTooManyNames
	}
	for term := range who.Terms() {
		switch id, twin := term.Split(); {
		case id == 0 && !slices.Contains(roles, string(term)):
			return text.Unknown("node or role", string(term), append([]string{"n1"}, roles...))
		case (id.IsClient() || term == Clients) && !clientsToo:
			return fmt.Errorf("%s needs a node there, not %s", f.Do, term)
		case id.IsClient() && id.Client() > v.Clients:
			return fmt.Errorf("there is no %s: the clients are c1 to c%d", term, v.Clients)
		case !id.IsClient() && int(id) > v.Nodes:
			return fmt.Errorf("there is no %s: the nodes are n1 to n%d", term, v.Nodes)
		case twin != "" && !v.Byzantine.Has(id):
			return fmt.Errorf("there is no %s: only a Byzantine node has a twin", term)
		case (term == That || term == Peer) && !f.Cued():
			return fmt.Errorf("%s needs a trigger (when) to refer to", term)
		}
	}
	return nil
}

// An aim resolves the roles of one firing of a fault.
type aim struct {
	plan  *Plan
	that  *sim.Env
	peer  sim.ID
	taken sim.NodeSet // named so far
}

// takeAim resolves the action's names and roles. If one that it cannot do without fits nobody, it says so.
func (a *Action) takeAim(that *sim.Env, peer sim.ID) (why string) {
	aim := aim{plan: a.Plan, that: that, peer: peer}
	resolved := a.aims()
	for i, who := range a.Fault.Aims() {
		if *who == "" {
			continue
		}
		envs := aim.resolve(*who)
		why = fitsNobody
		if who == &a.Fault.Node {
			envs = slices.DeleteFunc(envs, isClient)
		}
		if who == &a.Fault.Node && a.kind.Byzantine {
			envs, why = slices.DeleteFunc(envs, func(e *sim.Env) bool { return !a.Byzantine.Has(e.ID()) }), notFaulty
		}
		*resolved[i] = envs
		if optional := Keys(1)<<i >= KeyAdd; len(envs) == 0 && !optional {
			return why
		}
	}
	return ""
}

func (a *aim) resolve(who Who) (envs []*sim.Env) {
	p := a.plan
	for term := range who.Terms() {
		var nodes sim.NodeSet
		id, twin := term.Split()
		switch term {
		case That:
			if a.that != nil {
				envs = append(p.envs.Grow(envs, 1), a.that)
				a.taken |= sim.SetOf(a.that.ID())
			}
			continue
		case Peer:
			id = a.peer
		case Leader:
			id = p.leader
		case Former:
			id = p.former
		case Follower:
			id = (p.voters[p.leader] &^ a.taken &^ sim.SetOf(p.leader)).Pick(&p.dice.roles)
		case Outsider:
			id = (sim.FirstNodes(p.Nodes) &^ a.taken &^ p.voters[p.leader]).Pick(&p.dice.roles)
		case Others:
			nodes = sim.FirstNodes(p.Nodes) &^ a.taken
		case All:
			nodes = sim.FirstNodes(p.Nodes)
		}
		for _, e := range p.Sim.Envs() {
			named := e.ID() == id && (twin == "" || e.IsCopy() == (twin == "b"))
			if (named || nodes.Has(e.ID()) || term == Clients && e.ID().IsClient()) && !slices.Contains(envs, e) {
				envs = append(p.envs.Grow(envs, 1), e)
			}
		}
		a.taken |= sim.SetOf(id)
	}
	return envs
}

// Names returns the Who that names exactly these instances. Twins who are both there get their common name.
func Names(envs []*sim.Env) (who Who) {
	for i, e := range envs {
		switch both := slices.IndexFunc(envs, func(other *sim.Env) bool { return other != e && other.ID() == e.ID() }); {
		case both < 0:
			who = who.And(Who(e.Name()))
		case both > i:
			who = who.And(Name(e.ID()))
		}
	}
	return who
}

func list(envs []*sim.Env) string { return strings.ReplaceAll(string(Names(envs)), ",", ", ") }

func setOf(envs []*sim.Env) (nodes sim.NodeSet) {
	for _, e := range envs {
		nodes |= sim.SetOf(e.ID())
	}
	return nodes
}
