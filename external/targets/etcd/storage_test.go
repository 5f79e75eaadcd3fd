package etcd

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
)

func TestStorageAgreesWithMemoryStorage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		world := kernel.New(kernel.Config{})
		defer world.Close()
		env := &world.Add(1, nil).Env
		s, model, term := openStorage(env, 1), raft.NewMemoryStorage(), uint64(0)
		between := func(t *rapid.T, low, high uint64) uint64 { return rapid.Uint64Range(low, high).Draw(t, "number") }
		snapshotAt := func(index uint64) *pb.Snapshot {
			return &pb.Snapshot{Metadata: &pb.SnapshotMetadata{Index: &index, Term: new(term)}}
		}
		t.Repeat(map[string]func(*rapid.T){
			"append": func(t *rapid.T) {
				term++
				var entries []*pb.Entry
				first := between(t, s.snapshotIndex()+1, s.last()+1)
				for i := range between(t, 1, 4) {
					entries = append(entries, &pb.Entry{Index: new(first + i), Term: new(term), Data: make([]byte, i)})
				}
				s.write(&record{entries: entries})
				require.NoError(t, model.Append(entries))
			},
			"install": func(t *rapid.T) {
				snapshot := snapshotAt(s.snapshotIndex() + between(t, 1, 9))
				s.write(new(newRecord(hardState{}, nil, snapshot)))
				require.NoError(t, model.ApplySnapshot(snapshot))
			},
			"compact": func(t *rapid.T) {
				index, trailing := between(t, s.snapshotIndex(), s.last()), between(t, 0, 2)
				if index > s.base.index+trailing {
					require.NoError(t, model.Compact(index-trailing))
				}
				s.compact(snapshotAt(index), trailing)
			},
			"reopen": func(*rapid.T) { s = openStorage(env, 1) },
			"": func(t *rapid.T) {
				lo, limit := between(t, 0, s.last()+1), between(t, 0, 30)
				answers := func(from raft.Storage) []any {
					first, _ := from.FirstIndex()
					last, _ := from.LastIndex()
					term, err := from.Term(lo)
					if lo > last {
						return []any{first, last, err}
					}
					entries, missing := from.Entries(lo, last+1, limit)
					return []any{first, last, term, err, entries, missing}
				}
				require.Equal(t, answers(model), answers(&s))
			},
		})
	})
}
