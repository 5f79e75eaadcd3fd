// Package stage is what faults act on: the kernel, the links, and the state that faults share so that
// each stays in force for its own span.
package stage

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/sim"
)

// A Stage belongs to one run. Fill in its fields, and call Open before any fault starts.
type Stage struct {
	Sim       *kernel.Sim
	Network   *links.Network
	Nodes     []*sim.Env // the instances that are not clients
	Byzantine sim.NodeSet
	Processes bool          // the nodes are whole programs
	CalmAt    time.Duration // or Forever, if that is not known yet

	// Prompt makes a client send a read or a write now, and reports whether one was free to.
	// It goes to the node unless the target has OwnClients, which choose for themselves.
	Prompt     func(to sim.ID, read bool) bool
	OwnClients bool
	// Started is told of each start of a node.
	Started func(*sim.Env)

	lives  []life // by instance
	splits map[sim.ID]*split
	memory memory
}

// Open readies the stage, and schedules the first start of every node and client.
func (s *Stage) Open() {
	s.lives = arena.Of[life](s.Sim.Arenas()).Make(len(s.Sim.Envs()))
	for _, e := range s.Nodes {
		kernel.Of(e).Excuse(s.Byzantine.Has(e.ID()))
	}
	s.hideCopies()
	s.Sim.At(0, kernel.BootRank, func() {
		for _, e := range s.Sim.Instances() {
			s.revive(e)
		}
	})
}

// Sever cuts the links between two groups both ways, until heal is called.
func (s *Stage) Sever(one, other []*sim.Env) (heal func()) {
	return Both(s.Network.Cut(one, other), s.Network.Cut(other, one))
}

// Exchanged returns how many messages two groups have sent each other.
func (s *Stage) Exchanged(one, other []*sim.Env) int {
	return s.Network.Traffic(one, other) + s.Network.Traffic(other, one)
}

// Both returns a function that calls two others.
func Both(first, second func()) func() {
	return func() {
		first()
		second()
	}
}

// Except returns the instances among some that are in none of the groups.
func Except(among []*sim.Env, groups ...[]*sim.Env) []*sim.Env {
	return slices.DeleteFunc(slices.Clone(among), func(e *sim.Env) bool {
		return slices.ContainsFunc(groups, func(group []*sim.Env) bool { return slices.Contains(group, e) })
	})
}
