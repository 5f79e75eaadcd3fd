package hashicorp

import (
	"encoding/binary"
	"io"

	"github.com/hashicorp/raft"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A machine is the library's FSM. It is a BatchingFSM because that also sees configurations.
type machine struct {
	env     *sim.Env
	store   *store
	replica *workload.Replica
	applied uint64
}

func (m *machine) ApplyBatch(entries []*raft.Log) []any {
	for _, entry := range entries {
		m.Apply(entry)
	}
	return make([]any, len(entries))
}

func (m *machine) Apply(entry *raft.Log) any {
	// The library does not pass on no-ops and barriers, so those since the last entry are reported as committed here.
	// Where a snapshot covers an index, the log may still hold a stale entry there, which must not be.
	covered := m.applied
	for _, s := range m.store.snapshots {
		covered = max(covered, s.Index)
	}
	for index := covered + 1; index < entry.Index; index++ {
		if passed := m.store.entry(index); passed != nil {
			m.env.Committed(index, digest(passed))
		}
	}
	m.applied = entry.Index
	m.env.Committed(entry.Index, digest(entry))
	if entry.Type == raft.LogCommand {
		m.replica.Apply(entry.Index, entry.Data)
	}
	return nil
}

func digest(entry *raft.Log) uint64 {
	return sim.Mix(sim.Mix(sim.Hash(entry.Data), entry.Term), uint64(entry.Type))
}

// An image is the index of the last entry applied, and then the replica's snapshot.
type image []byte

const indexSize = 8

func (m *machine) Snapshot() (raft.FSMSnapshot, error) {
	data := binary.BigEndian.AppendUint64(nil, m.applied)
	data = append(data, m.replica.Snapshot()...)
	return image(data), nil
}

func (m *machine) Restore(source io.ReadCloser) error {
	data, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	m.applied = binary.BigEndian.Uint64(data)
	return m.replica.Restore(m.applied, data[indexSize:])
}

func (i image) Persist(sink raft.SnapshotSink) error {
	_, err := sink.Write(i)
	return err
}

func (image) Release() {}
