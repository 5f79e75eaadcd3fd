package raft

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// ID names a server. Valid IDs run from 1 to [MaxID].
type ID uint8

const (
	// None is the absence of a server: no vote, no known leader.
	None ID = 0
	// MaxID is the highest ID.
	MaxID ID = 63
)

func (id ID) valid() bool { return id != None && id <= MaxID }

// Set is a set of servers, with bit i for ID i. The bitwise operators are its algebra.
type Set uint64

// SetOf returns the set of the given servers.
func SetOf(ids ...ID) Set {
	var s Set
	for _, id := range ids {
		s = s.With(id)
	}
	return s
}

// Has reports whether id is in s.
func (s Set) Has(id ID) bool { return s>>id&1 != 0 }

// With returns s with id added. An ID above [MaxID] is added as [None], which no configuration may hold.
func (s Set) With(id ID) Set {
	if id > MaxID {
		id = None
	}
	return s | 1<<id
}

// Without returns s with id removed.
func (s Set) Without(id ID) Set { return s &^ (1 << id) }

// Len returns the number of servers in s.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the servers of s in rising order: for id := range s.All.
func (s Set) All(yield func(ID) bool) {
	for ; s != 0; s &= s - 1 {
		if !yield(ID(bits.TrailingZeros64(uint64(s)))) {
			return
		}
	}
}

// Config is the membership of a cluster.
type Config struct {
	// Voters elect leaders and commit entries. It is empty only on a server that has no configuration yet.
	Voters Set
	// Outgoing holds the previous voters while a joint change is under way (§6), and is
	// otherwise empty.
	Outgoing Set
	// Learners receive the log but count in no majority of Voters.
	Learners Set
}

// Members returns every server that receives the log.
func (c Config) Members() Set { return c.Voters | c.Outgoing | c.Learners }

func (c Config) electorate() Set { return c.Voters | c.Outgoing }

// hasQuorum reports whether s is a majority of the voters, and of the outgoing ones if any.
func (c Config) hasQuorum(s Set) bool {
	return isMajority(s, c.Voters) && (c.Outgoing == 0 || isMajority(s, c.Outgoing))
}

func isMajority(s, of Set) bool { return 2*(s&of).Len() > of.Len() }

func (c Config) validate() error {
	switch {
	case c.Voters == 0:
		return errors.New("raft: a configuration needs a voter")
	case c.Members().Has(None):
		return errors.New("raft: a configuration names server 0 or one above 63; IDs start at 1")
	case c.Voters&c.Learners != 0:
		return errors.New("raft: a configuration names a server as both voter and learner")
	}
	return nil
}

// validateFirst is validate for the configuration in which a cluster is founded.
func (c Config) validateFirst() error {
	if c.Outgoing != 0 {
		return errors.New("raft: the initial configuration cannot be joint")
	}
	return c.validate()
}

// configSize is the length of an encoded Config.
const configSize = 24

func (c Config) appendTo(b []byte) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(c.Voters))
	b = binary.LittleEndian.AppendUint64(b, uint64(c.Outgoing))
	return binary.LittleEndian.AppendUint64(b, uint64(c.Learners))
}

// decodeConfig returns the zero Config, which is invalid, if b has the wrong length.
func decodeConfig(b []byte) Config {
	if len(b) != configSize {
		return Config{}
	}
	return Config{
		Voters:   Set(binary.LittleEndian.Uint64(b)),
		Outgoing: Set(binary.LittleEndian.Uint64(b[8:])),
		Learners: Set(binary.LittleEndian.Uint64(b[16:])),
	}
}
