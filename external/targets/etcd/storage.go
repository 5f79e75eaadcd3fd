package etcd

import (
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumsim/quorumsim/sim"
)

type hardState struct{ term, vote, commit uint64 }

type entryID struct{ index, term uint64 }

// A record is one atomic write: a snapshot if any, then entries, then a hard state unless that is zero.
type record struct {
	snapshot *pb.Snapshot
	base     entryID // with a snapshot: the log begins anew after this entry
	entries  []*pb.Entry
	hard     hardState
}

func newRecord(hard hardState, entries []*pb.Entry, snapshot *pb.Snapshot) record {
	if raft.IsEmptySnap(snapshot) {
		return record{hard: hard, entries: entries}
	}
	base := entryID{index: snapshot.Metadata.GetIndex(), term: snapshot.Metadata.GetTerm()}
	return record{snapshot: snapshot, base: base, entries: entries, hard: hard}
}

func (r *record) empty() bool {
	return r.hard == hardState{} && len(r.entries) == 0 && r.snapshot == nil
}

// storage is a [raft.Storage]: the sum of the records on the node's disk, synced or not.
type storage struct {
	record
	disk     *sim.Log[record]
	voters   sim.NodeSet // before the first entry
	lastTerm uint64
}

// usualLogLength spares most runs the cost of growing the log.
const usualLogLength = 32

func openStorage(env *sim.Env, voters sim.NodeSet) storage {
	s := storage{disk: sim.OpenLog[record](env, "raft"), voters: voters}
	s.entries = make([]*pb.Entry, 0, usualLogLength)
	for _, r := range s.disk.Records() {
		s.add(&r)
	}
	return s
}

func (s *storage) write(r *record) {
	s.add(r)
	s.disk.Append(*r)
}

func (s *storage) add(r *record) {
	if r.snapshot != nil {
		s.snapshot = r.snapshot
		s.base = r.base
		s.entries = nil
		s.lastTerm = r.base.term
	}
	if len(r.entries) > 0 {
		first := r.entries[0].GetIndex()
		if first <= s.base.index || first > s.last()+1 {
			panic(fmt.Sprintf("asked to store entry %d in a log that holds %d to %d", first, s.base.index+1, s.last()))
		}
		if first <= s.last() { // Messages in flight may share the old array.
			s.entries = slices.Clip(s.entries[:first-s.base.index-1])
		}
		s.entries = append(s.entries, r.entries...)
		s.lastTerm = r.entries[len(r.entries)-1].GetTerm()
	}
	if r.hard != (hardState{}) {
		s.hard = r.hard
	}
}

// compact stores the node's own snapshot, and keeps so many of the entries that it covers.
func (s *storage) compact(snapshot *pb.Snapshot, trailing uint64) {
	s.snapshot = snapshot
	if covered := s.snapshotIndex() - s.base.index; covered > trailing {
		dropped := covered - trailing
		lastDropped := s.entries[dropped-1]
		s.base = entryID{index: lastDropped.GetIndex(), term: lastDropped.GetTerm()}
		s.entries = s.entries[dropped:]
	}
	s.disk.Replace(s.record)
}

func (s *storage) last() uint64          { return s.base.index + uint64(len(s.entries)) }
func (s *storage) snapshotIndex() uint64 { return s.snapshot.GetMetadata().GetIndex() }

// holds reports whether the log has an entry, or has compacted its index away.
func (s *storage) holds(e entryID) bool {
	term, err := s.Term(e.index)
	return e.index < s.base.index || err == nil && term == e.term
}

// confState returns the configuration at the snapshot. Every node knows the first one, even if it is no member of it.
func (s *storage) confState() *pb.ConfState {
	if s.snapshot != nil {
		return s.snapshot.Metadata.ConfState
	}
	first := &pb.ConfState{Voters: make([]uint64, 0, s.voters.Len()), AutoLeave: new(false)}
	for id := range s.voters.All() {
		first.Voters = append(first.Voters, uint64(id))
	}
	return first
}

// InitialState counts the snapshot as committed, for the apply thread may have been ahead of the append thread.
func (s *storage) InitialState() (*pb.HardState, *pb.ConfState, error) {
	hard := s.hard
	hard.commit = max(hard.commit, s.snapshotIndex())
	return &pb.HardState{Term: &hard.term, Vote: &hard.vote, Commit: &hard.commit}, s.confState(), nil
}

func (s *storage) Entries(lo, hi, maxSize uint64) ([]*pb.Entry, error) {
	switch {
	case lo <= s.base.index:
		return nil, raft.ErrCompacted
	case hi > s.last()+1:
		return nil, raft.ErrUnavailable
	}
	first := s.base.index + 1
	entries := s.entries[lo-first : hi-first]
	return slices.Clip(limitSize(entries, maxSize)), nil
}

// limitSize returns the entries that fit in so many bytes, and at least one.
func limitSize(entries []*pb.Entry, limit uint64) []*pb.Entry {
	if len(entries) < 2 {
		return entries
	}
	var size uint64
	for i, e := range entries {
		size += uint64(proto.Size(e))
		if size > limit {
			return entries[:max(i, 1)]
		}
	}
	return entries
}

func (s *storage) Term(index uint64) (uint64, error) {
	switch {
	case index < s.base.index:
		return 0, raft.ErrCompacted
	case index == s.base.index:
		return s.base.term, nil
	case index > s.last():
		return 0, raft.ErrUnavailable
	}
	return s.entries[index-s.base.index-1].GetTerm(), nil
}

func (s *storage) LastIndex() (uint64, error)      { return s.last(), nil }
func (s *storage) FirstIndex() (uint64, error)     { return s.base.index + 1, nil }
func (s *storage) Snapshot() (*pb.Snapshot, error) { return s.snapshot, nil }
