package main

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/hashicorp/raft"
)

// A command returns the value that its key had. Given Set it also writes, unless If is given and is not that value.
type command struct {
	Key     string
	Set, If *string
}

// A store is the state machine. A missing key has the empty value.
type store struct{ values map[string]string }

func (s *store) Apply(entry *raft.Log) any {
	var c command
	if err := json.Unmarshal(entry.Data, &c); err != nil {
		panic(err) // The log is damaged.
	}
	old := s.values[c.Key]
	if c.Set != nil && (c.If == nil || *c.If == old) {
		s.values[c.Key] = *c.Set
	}
	return old
}

func (s *store) Snapshot() (raft.FSMSnapshot, error) {
	encoded, err := json.Marshal(s.values)
	return snapshot(encoded), err
}

func (s *store) Restore(from io.ReadCloser) error {
	clear(s.values)
	return json.NewDecoder(from).Decode(&s.values)
}

type snapshot []byte

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if _, err := sink.Write(s); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}
