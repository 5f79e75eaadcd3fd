package hashicorp

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/hashicorp/raft"
)

// retained is how many snapshots a store keeps.
const retained = 3

type snapshot struct {
	raft.SnapshotMeta
	data []byte
}

// A sink is a snapshot that is being written. It reaches the disk when it is closed.
type sink struct {
	store    *store
	snapshot *snapshot
	finished bool
}

func (s *store) Create(
	version raft.SnapshotVersion, index, term uint64, members raft.Configuration, membersIndex uint64, _ raft.Transport,
) (raft.SnapshotSink, error) {
	meta := raft.SnapshotMeta{
		Version:            version,
		ID:                 fmt.Sprintf("%d-%d-%d", term, index, s.written),
		Index:              index,
		Term:               term,
		Configuration:      members.Clone(),
		ConfigurationIndex: membersIndex,
	}
	return &sink{store: s, snapshot: &snapshot{SnapshotMeta: meta}}, nil
}

func (s *store) List() ([]*raft.SnapshotMeta, error) {
	s.node.Yield()
	var list []*raft.SnapshotMeta
	for _, held := range s.snapshots {
		list = append(list, new(held.SnapshotMeta))
	}
	return list, nil
}

func (s *store) Open(id string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	s.node.Yield()
	for _, held := range s.snapshots {
		if held.ID == id {
			return new(held.SnapshotMeta), io.NopCloser(bytes.NewReader(held.data)), nil
		}
	}
	return nil, nil, fmt.Errorf("no snapshot %s", id)
}

func (k *sink) ID() string { return k.snapshot.ID }

func (k *sink) Write(data []byte) (int, error) {
	k.snapshot.data = append(k.snapshot.data, data...)
	k.snapshot.Size += int64(len(data))
	return len(data), nil
}

// ReadFrom spares io.Copy its large buffer.
func (k *sink) ReadFrom(source io.Reader) (int64, error) {
	data, err := io.ReadAll(source)
	if err != nil {
		return 0, err
	}
	n, err := k.Write(data)
	return int64(n), err
}

func (k *sink) Cancel() error {
	k.finished = true
	return nil
}

func (k *sink) Close() error {
	if k.finished {
		return nil
	}
	k.finished = true
	made := k.snapshot
	err := k.store.write(func(s *store) {
		// The order is that of the library's FileSnapshotStore.
		s.snapshots = slices.Insert(s.snapshots, 0, made)
		slices.SortStableFunc(s.snapshots, func(a, b *snapshot) int {
			return cmp.Or(cmp.Compare(b.Term, a.Term), cmp.Compare(b.Index, a.Index))
		})
		s.snapshots = s.snapshots[:min(len(s.snapshots), retained)]
	})
	if err == nil {
		k.store.node.env.Mark(markSnapshot, made.Index)
		k.store.reportMembers()
	}
	return err
}
