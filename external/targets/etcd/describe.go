package etcd

import (
	"fmt"
	"strconv"
	"strings"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// typeNames spares each message the reflection in MessageType.String.
var typeNames = func() []string {
	names := make([]string, len(pb.MessageType_name))
	for number, name := range pb.MessageType_name {
		names[number] = name
	}
	return names
}()

func messageType(message any) string { return typeNames[message.(*pb.Message).GetType()] }

func describeMessage(message any) string {
	m := message.(*pb.Message)
	var parts []string
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(m.GetTerm() != 0, "term %d", m.GetTerm())
	switch m.GetType() {
	case pb.MsgApp:
		add(true, "after %d of term %d", m.GetIndex(), m.GetLogTerm())
	case pb.MsgVote, pb.MsgPreVote:
		add(true, "log ends at %d of term %d", m.GetIndex(), m.GetLogTerm())
	case pb.MsgSnap:
		add(true, "up to %d of term %d", m.Snapshot.GetMetadata().GetIndex(), m.Snapshot.GetMetadata().GetTerm())
	default:
		add(m.Index != nil, "index %d", m.GetIndex())
	}
	add(len(m.Entries) > 0, "[%s]", describeEntries(m.Entries))
	add(m.Commit != nil, "commit %d", m.GetCommit())
	add(m.GetReject(), "rejected")
	add(m.RejectHint != nil, "try %d of term %d", m.GetRejectHint(), m.GetLogTerm())
	add(len(m.Context) > 0, "context %q", strings.TrimRight(string(m.Context), "\x00"))
	return strings.Join(parts, ", ")
}

// shownEntries is how many entries a description lists, from the end.
const shownEntries = 8

// describeEntries lists entries as index:term and contents.
func describeEntries(entries []*pb.Entry) string {
	var parts []string
	if len(entries) > shownEntries {
		parts, entries = []string{"..."}, entries[len(entries)-shownEntries:]
	}
	for _, e := range entries {
		text := "empty"
		if isChange(e) {
			text = "change(" + pb.ConfChangesToString(decodeChange(e).Changes) + ")"
		} else if client, seq, _, ok := workload.ParseEntry(e.Data); ok {
			text = fmt.Sprintf("%s#%d", client, seq)
		}
		if e.GetIndex() != 0 {
			text = fmt.Sprintf("%d:%d %s", e.GetIndex(), e.GetTerm(), text)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

var roles = [...]string{
	raft.StateFollower: "follower", raft.StatePreCandidate: "pre-candidate", raft.StateCandidate: "candidate", raft.StateLeader: "leader",
}

// Describe implements [sim.Describer].
func (n *node) Describe() []sim.Field {
	s, m := n.raw.BasicStatus(), n.machine.members
	var match []string
	if s.RaftState == raft.StateLeader {
		n.raw.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
			match = append(match, fmt.Sprintf("%s %d", sim.ID(id), p.Match))
		})
	}
	var fields []sim.Field
	for _, f := range [...][2]string{
		{"role", roles[s.RaftState]},
		{"term", strconv.FormatUint(s.GetTerm(), 10)},
		{"vote", sim.ID(s.GetVote()).String()},
		{"leader", sim.ID(s.Lead).String()},
		{"commit", strconv.FormatUint(s.GetCommit(), 10)},
		{"applied", strconv.FormatUint(n.applied, 10)},
		{"snapshot", strconv.FormatUint(n.storage.snapshotIndex(), 10)},
		{"log", describeEntries(n.storage.entries)},
		{"voters", m.voters.String()},
		{"outgoing", m.outgoing.String()},
		{"learners", m.learners.String()},
		{"match", strings.Join(match, ", ")},
	} {
		if f[1] != "" {
			fields = append(fields, sim.Field{Name: f[0], Value: f[1]})
		}
	}
	return fields
}
