package kernel

import (
	"unsafe"

	"github.com/quorumsim/quorumsim/internal/base/mix"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

type nameEntry struct {
	text    string
	hash    uint64
	marked  bool
	awaited bool
}

// names interns strings. It is asked on every send, so a cache by the string's address stands before the map.
// It is kept from run to run, and so nothing in a run may depend on a name's number.
type names struct {
	entries []nameEntry
	numbers map[string]trace.Name
	cache   [512]cachedName
}

type cachedName struct {
	text string
	name trace.Name
}

const (
	maxNames  = 4096
	keptNames = 256
)

func newNames() *names {
	return &names{entries: make([]nameEntry, 1, 64), numbers: map[string]trace.Name{"": 0}}
}

func (n *names) recycled() *names {
	if len(n.entries) > keptNames {
		return newNames()
	}
	for i := range n.entries {
		n.entries[i].marked = false
		n.entries[i].awaited = false
	}
	return n
}

// Name returns the number of a message type or mark.
func (s *Sim) Name(text string) trace.Name {
	data := unsafe.StringData(text)
	c := &s.names.cache[uint64(uintptr(unsafe.Pointer(data)))*mix.Golden>>55]
	if unsafe.StringData(c.text) != data || len(c.text) != len(text) {
		return s.names.look(c, text)
	}
	return c.name
}

func (n *names) look(c *cachedName, text string) trace.Name {
	name, known := n.numbers[text]
	if !known {
		if len(n.entries) == maxNames {
			panic("thousands of different marks and message types: put what varies into a mark's arguments, not its name")
		}
		name = trace.Name(len(n.entries))
		n.entries, n.numbers[text] = append(n.entries, nameEntry{text: text, hash: sim.Hash([]byte(text))}), name
	}
	*c = cachedName{text, name}
	return name
}

// Text returns the string that a name stands for.
func (s *Sim) Text(n trace.Name) string { return s.names.entries[n].text }

// Key returns a hash of a name's text, which unlike its number does not depend on the run.
func (s *Sim) Key(n trace.Name) uint64 { return s.names.entries[n].hash }

// Await has a mark observed in spite of [Config.OnlyAwaitedMarks]. The empty name stands for every mark.
func (s *Sim) Await(mark trace.Name) {
	s.names.entries[mark].awaited = true
	if mark == 0 {
		s.config.OnlyAwaitedMarks = false
	}
}

// Reach notes that the run reached something, as a mark does, without an observation.
func (s *Sim) Reach(text string) {
	name := s.Name(text)
	s.names.entries[name].marked = true
}

// Reached returns every mark that the run has made or reached, in no particular order.
func (s *Sim) Reached() []string {
	reached := make([]string, 0, 48)
	for i := range s.names.entries {
		if e := &s.names.entries[i]; e.marked {
			reached = append(reached, e.text)
		}
	}
	return reached
}
