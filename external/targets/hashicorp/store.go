package hashicorp

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/hashicorp/raft"

	"github.com/quorumsim/quorumsim/sim"
)

// The library's keys in its stable store.
const (
	keyTerm = "CurrentTerm"
	keyVote = "LastVoteCand"
)

// A store is the library's log, stable and snapshot stores. As in BoltDB, each write is a
// transaction: one at a time, atomic, and visible only once it is durable.
type store struct {
	node    *node
	file    *sim.Log[transaction] // nil while bootstrapping
	writer  sync.Mutex
	written int // transactions that have succeeded

	entries   []*raft.Log // by index, with nil for those that it does not hold
	values    map[string][]byte
	snapshots []*snapshot // newest first

	voters, learners sim.NodeSet // as last reported
}

// A transaction is a record of the file. Its number is how many succeeded before it, so
// it supersedes any that failed and reached the disk all the same.
type transaction struct {
	number int
	change func(*store)
}

// openStore recovers the node's store. Its disk is taken to have been bootstrapped before
// the run, since BootstrapCluster does not survive a crash between its two writes.
func openStore(n *node, config *raft.Config) *store {
	s := &store{node: n, values: map[string][]byte{}}
	if int(n.env.ID()) <= n.Nodes {
		var first raft.Configuration
		for id := range sim.FirstNodes(n.Nodes).All() {
			first.Servers = append(first.Servers, raft.Server{ID: serverID(id), Address: address(id)})
		}
		if err := raft.BootstrapCluster(config, s, s, s, n.transport, first); err != nil {
			panic(err)
		}
	}
	s.file = sim.OpenLog[transaction](n.env, "raft")
	var history []transaction
	for _, t := range s.file.Records() {
		history = append(history[:t.number], t)
	}
	for _, t := range history {
		t.change(s)
	}
	s.written = len(history)
	s.reportMembers()
	return s
}

func (s *store) write(change func(*store)) error {
	if s.file != nil {
		s.writer.Lock()
		defer s.writer.Unlock()
		s.file.Append(transaction{s.written, change})
		if err := s.node.Sync(); err != nil {
			return err
		}
		s.written++
	}
	change(s)
	return nil
}

// reportMembers reports the configuration in force, which is the latest one stored.
func (s *store) reportMembers() {
	var latest raft.Configuration
	var covered uint64
	if len(s.snapshots) > 0 {
		latest = s.snapshots[0].Configuration
		covered = s.snapshots[0].Index
	}
	for _, entry := range slices.Backward(s.entries) {
		if isConfiguration(entry) && entry.Index > covered {
			latest = raft.DecodeConfiguration(entry.Data)
			break
		}
	}
	var voters, learners sim.NodeSet
	for _, server := range latest.Servers {
		if server.Suffrage == raft.Voter {
			voters |= sim.SetOf(nodeID(server.ID))
		} else {
			learners |= sim.SetOf(nodeID(server.ID))
		}
	}
	if voters != s.voters || learners != s.learners {
		s.voters, s.learners = voters, learners
		s.node.env.Members(voters, 0, learners)
	}
}

func isConfiguration(entry *raft.Log) bool {
	return entry != nil && entry.Type == raft.LogConfiguration
}

func (s *store) entry(index uint64) *raft.Log {
	if index >= uint64(len(s.entries)) {
		return nil
	}
	return s.entries[index]
}

func (s *store) IsMonotonic() bool { return s.node.monotonic }

func (s *store) FirstIndex() (uint64, error) {
	for index, entry := range s.entries {
		if entry != nil {
			return uint64(index), nil
		}
	}
	return 0, nil
}

func (s *store) LastIndex() (uint64, error) { return uint64(max(len(s.entries)-1, 0)), nil }

func (s *store) GetLog(index uint64, into *raft.Log) error {
	s.node.Yield()
	entry := s.entry(index)
	if entry == nil {
		return raft.ErrLogNotFound
	}
	*into = *entry
	return nil
}

func (s *store) StoreLog(entry *raft.Log) error { return s.StoreLogs([]*raft.Log{entry}) }

func (s *store) StoreLogs(entries []*raft.Log) error {
	copies := make([]raft.Log, len(entries))
	for i, entry := range entries {
		copies[i] = *entry
	}
	err := s.write(func(s *store) {
		for i := range copies {
			if missing := int(copies[i].Index) + 1 - len(s.entries); missing > 0 {
				s.entries = append(s.entries, make([]*raft.Log, missing)...)
			}
			s.entries[copies[i].Index] = &copies[i]
		}
	})
	if s.file != nil && slices.ContainsFunc(entries, isConfiguration) {
		s.reportMembers()
	}
	return err
}

func (s *store) DeleteRange(from, to uint64) error {
	err := s.write(func(s *store) {
		end := min(to+1, uint64(len(s.entries)))
		clear(s.entries[min(from, end):end])
		for len(s.entries) > 0 && s.entries[len(s.entries)-1] == nil {
			s.entries = s.entries[:len(s.entries)-1]
		}
	})
	switch {
	case err != nil:
	case len(s.snapshots) > 0 && to <= s.snapshots[0].Index:
		s.node.env.Mark(markCompacted, to)
	default:
		s.node.env.Mark(markTruncated, from)
		s.reportMembers()
	}
	return err
}

func (s *store) Get(key []byte) ([]byte, error) {
	s.node.Yield()
	return s.values[string(key)], nil
}

func (s *store) Set(key, value []byte) error {
	name := string(key)
	value = slices.Clone(value)
	err := s.write(func(s *store) { s.values[name] = value })
	if err == nil && name == keyVote {
		s.node.env.Mark(markVote, uint64(nodeID(raft.ServerID(value))))
	}
	return err
}

func (s *store) GetUint64(key []byte) (uint64, error) {
	value, err := s.Get(key)
	if value == nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), err
}

func (s *store) SetUint64(key []byte, value uint64) error {
	err := s.Set(key, binary.BigEndian.AppendUint64(nil, value))
	if err == nil && s.file != nil && string(key) == keyTerm {
		s.node.env.Entered(value)
	}
	return err
}
