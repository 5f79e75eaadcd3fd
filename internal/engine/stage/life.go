package stage

import (
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
)

// A life is what is known of one instance's ups and downs.
type life struct {
	keptDown int // by so many faults
	putOff   int // how often they have kept it from starting
}

// KeepDown keeps an instance from starting until release is called. One that is down then starts,
// unless something else still keeps it so.
func (s *Stage) KeepDown(e *kernel.Instance) (release func()) {
	s.lives[e.Index()].keptDown++
	return func() {
		s.lives[e.Index()].keptDown--
		s.revive(e)
	}
}

func (s *Stage) revive(e *kernel.Instance) {
	if e.Up() {
		return
	}
	if l := &s.lives[e.Index()]; l.keptDown > 0 {
		l.putOff++
		return
	}
	e.Restart()
	s.Started(&e.Env)
}

// StartsPutOff returns how often an instance would have started, had it not been kept down.
func (s *Stage) StartsPutOff(e *kernel.Instance) int { return s.lives[e.Index()].putOff }
