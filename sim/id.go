package sim

import (
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
)

// Limits on the size of a simulation.
const (
	MaxNodes   = 64
	MaxClients = 1000
)

// An ID is an address on the network. Node n1 is ID 1, and so on; clients come after [MaxNodes].
// The zero ID is nobody.
type ID int

// ClientID returns the address of client k, which counts from 1.
func ClientID(k int) ID { return ID(MaxNodes + k) }

// IsClient reports whether id is a client's address.
func (id ID) IsClient() bool { return id > MaxNodes }

// Client returns the k for which id is ClientID(k).
func (id ID) Client() int { return int(id) - MaxNodes }

// String returns "n1" or "c1".
func (id ID) String() string {
	switch {
	case id == 0:
		return "nobody"
	case id.IsClient():
		return "c" + strconv.Itoa(id.Client())
	}
	return "n" + strconv.Itoa(int(id))
}

// MarshalText writes what String does.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads "n1" or "c1".
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) > 1 {
		k, err := strconv.Atoi(string(text[1:]))
		switch letter := text[0] | 0x20; {
		case err != nil || k < 1:
		case letter == 'n' && k <= MaxNodes:
			*id = ID(k)
			return nil
		case letter == 'c' && k <= MaxClients:
			*id = ClientID(k)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a node (n1 to n%d) or a client (c1 to c%d)", text, MaxNodes, MaxClients)
}

// A NodeSet is a set of nodes. Bit 0 is n1.
type NodeSet uint64

// FirstNodes returns the set of n1 to n.
func FirstNodes(n int) NodeSet { return NodeSet(1)<<n - 1 }

// SetOf returns the set of the nodes among ids.
func SetOf(ids ...ID) NodeSet {
	var s NodeSet
	for _, id := range ids {
		s |= 1 << uint(id-1)
	}
	return s
}

// Has reports whether id is in the set.
func (s NodeSet) Has(id ID) bool { return s>>uint(id-1)&1 != 0 }

// Len returns the number of nodes in the set.
func (s NodeSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the nodes in ascending order.
func (s NodeSet) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for rest := s; rest != 0; rest &= rest - 1 {
			if !yield(ID(bits.TrailingZeros64(uint64(rest)) + 1)) {
				return
			}
		}
	}
}

// Pick returns a random node of the set, or the zero ID if it is empty.
func (s NodeSet) Pick(r *Rand) ID {
	if s == 0 {
		return 0
	}
	for range r.IntN(s.Len()) {
		s &= s - 1
	}
	return ID(bits.TrailingZeros64(uint64(s)) + 1)
}

// String returns "n1, n3".
func (s NodeSet) String() string {
	var names []string
	for id := range s.All() {
		names = append(names, id.String())
	}
	return strings.Join(names, ", ")
}
