package pbft

import (
	"fmt"
	"slices"
)

// Storage keeps a replica's records, which are messages, across restarts. A replica that forgot what it had said
// could contradict itself, and would count as one of the f faulty ones.
//
// A crash may undo any suffix of the calls since the last Sync, each whole or not at all.
type Storage interface {
	// Load returns the records, oldest first.
	Load() ([]*Message, error)
	// Append adds a record.
	Append(record *Message) error
	// Rewrite replaces all records in one atomic step. It must not keep the slice.
	Rewrite(records []*Message) error
	// Sync returns once all earlier calls are durable.
	Sync() error
}

// MemoryStorage is a [Storage] that outlives a replica but not its process. The zero value is empty.
type MemoryStorage struct {
	records []*Message
}

// Load implements [Storage].
func (s *MemoryStorage) Load() ([]*Message, error) { return slices.Clone(s.records), nil }

// Append implements [Storage].
func (s *MemoryStorage) Append(record *Message) error {
	s.records = append(s.records, record)
	return nil
}

// Rewrite implements [Storage].
func (s *MemoryStorage) Rewrite(records []*Message) error {
	s.records = slices.Clone(records)
	return nil
}

// Sync implements [Storage].
func (s *MemoryStorage) Sync() error { return nil }

// stop ends the replica's life at its first failure.
func (r *Replica) stop(err error) {
	if r.err == nil {
		r.err = fmt.Errorf("pbft: replica %d: %w", r.id, err)
	}
}

// record stores something that the replica could also learn again from its peers.
func (r *Replica) record(m *Message) {
	if r.err != nil {
		return
	}
	if err := r.storage.Append(m); err != nil {
		r.stop(fmt.Errorf("append a record: %w", err))
	}
}

// promise stores something that must be durable before the replica sends anything more.
func (r *Replica) promise(m *Message) {
	r.record(m)
	r.unsynced = true
}

// syncPromises makes the records durable if a promise is among them.
func (r *Replica) syncPromises() {
	if !r.unsynced || r.err != nil {
		return
	}
	r.unsynced = false
	if err := r.storage.Sync(); err != nil {
		r.stop(fmt.Errorf("sync: %w", err))
	}
}

// compact replaces the records with the stable checkpoint and what lies above it.
func (r *Replica) compact() {
	if r.err != nil {
		return
	}
	r.records = append(r.records[:0], r.state, r.newView)
	if !r.active() {
		r.records = append(r.records, r.viewChanges[r.id])
	}
	for seq := r.stable.Seq + 1; seq <= r.log.highest; seq++ {
		s := r.log.at(seq)
		r.records = append(r.records, s.proposal, s.prepared, s.committed)
	}
	r.records = slices.DeleteFunc(r.records, func(m *Message) bool { return m == nil })
	r.unsynced = true
	if err := r.storage.Rewrite(r.records); err != nil {
		r.stop(fmt.Errorf("rewrite the records: %w", err))
	}
}
