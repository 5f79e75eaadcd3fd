package sim

// A Name is a message type or a mark, numbered in the order in which a run first met it.
// The zero Name is none.
type Name uint16

type nameEntry struct {
	text   string
	hash   uint64
	marked bool
}

// names interns strings. It is asked on every send, so a direct-mapped cache stands in for a map.
type names struct {
	entries []nameEntry
	cache   [512]Name
}

const maxNames = 4096

// Name returns the number of a message type or mark.
func (s *Sim) Name(text string) Name {
	if text == "" {
		return 0
	}
	n, last := &s.names, len(text)-1
	sample := uint32(last) | uint32(text[0])<<8 | uint32(text[last/2])<<16 | uint32(text[last])<<24
	slot := &n.cache[sample*0x9e3779b1>>23]
	if n.entries[*slot].text != text {
		*slot = n.find(text)
	}
	return *slot
}

func (n *names) find(text string) Name {
	for i := range n.entries {
		if n.entries[i].text == text {
			return Name(i)
		}
	}
	if len(n.entries) == maxNames {
		panic("more than 4096 different marks and message types: put what varies into a mark's arguments, not its name")
	}
	n.entries = append(n.entries, nameEntry{text: text, hash: Hash([]byte(text))})
	return Name(len(n.entries) - 1)
}

// Text returns the string that a name stands for.
func (s *Sim) Text(n Name) string { return s.names.entries[n].text }

// Key returns a hash of a name's text, which unlike its number does not depend on the run.
func (s *Sim) Key(n Name) uint64 { return s.names.entries[n].hash }

// Reach notes that the run reached something, as a mark does, without an observation.
func (s *Sim) Reach(name string) { s.names.entries[s.Name(name)].marked = true }

// Reached returns every mark that the run has made or reached.
func (s *Sim) Reached() []string {
	reached := make([]string, 0, len(s.names.entries))
	for i := range s.names.entries {
		if e := &s.names.entries[i]; e.marked {
			reached = append(reached, e.text)
		}
	}
	return reached
}
