package etcd

import (
	"fmt"
	"slices"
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
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	if m.GetTerm() != 0 {
		add("term %d", m.GetTerm())
	}
	switch m.GetType() {
	case pb.MsgApp:
		add("after %d of term %d", m.GetIndex(), m.GetLogTerm())
	case pb.MsgVote, pb.MsgPreVote:
		add("log ends at %d of term %d", m.GetIndex(), m.GetLogTerm())
	case pb.MsgSnap:
		add("up to %d of term %d", m.Snapshot.GetMetadata().GetIndex(), m.Snapshot.GetMetadata().GetTerm())
	default:
		if m.Index != nil {
			add("index %d", m.GetIndex())
		}
	}
	if len(m.Entries) > 0 {
		add("[%s]", strings.Join(describeEntries(m.Entries), ", "))
	}
	if m.Commit != nil {
		add("commit %d", m.GetCommit())
	}
	if m.GetReject() {
		add("rejected")
	}
	if m.RejectHint != nil {
		add("try %d of term %d", m.GetRejectHint(), m.GetLogTerm())
	}
	if len(m.Context) > 0 {
		add("context %q", strings.TrimRight(string(m.Context), "\x00"))
	}
	return strings.Join(parts, ", ")
}

// shownEntries is how many entries a description lists, from the end.
const shownEntries = 8

// describeEntries lists entries as index:term and contents.
func describeEntries(entries []*pb.Entry) (parts []string) {
	if len(entries) > shownEntries {
		parts = []string{"..."}
		entries = entries[len(entries)-shownEntries:]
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
	return parts
}

var roles = [...]string{
	raft.StateFollower:     "follower",
	raft.StatePreCandidate: "pre-candidate",
	raft.StateCandidate:    "candidate",
	raft.StateLeader:       "leader",
}

// Describe implements [sim.Describer]. It leaves out the fields that are empty.
func (n *node) Describe() []sim.Field {
	status := n.raw.BasicStatus()
	members := n.machine.members
	fields := []sim.Field{
		{Name: "role", Value: roles[status.RaftState]},
		{Name: "term", Value: strconv.FormatUint(status.GetTerm(), 10)},
		{Name: "vote", Value: sim.ID(status.GetVote()).String()},
		{Name: "leader", Value: sim.ID(status.Lead).String()},
		{Name: "commit", Value: strconv.FormatUint(status.GetCommit(), 10)},
		{Name: "applied", Value: strconv.FormatUint(n.applied, 10)},
		{Name: "snapshot", Value: strconv.FormatUint(n.storage.snapshotIndex(), 10)},
		{Name: "log", Value: strings.Join(describeEntries(n.storage.entries), ", ")},
		{Name: "voters", Value: members.voters.String()},
		{Name: "outgoing", Value: members.outgoing.String()},
		{Name: "learners", Value: members.learners.String()},
		{Name: "match", Value: strings.Join(n.describeMatches(), ", ")},
	}
	return slices.DeleteFunc(fields, func(f sim.Field) bool { return f.Value == "" })
}

// Annotate implements [sim.Annotator].
func (n *node) Annotate() []sim.Annotation {
	return []sim.Annotation{
		{Field: "log", Items: describeEntries(n.storage.entries)},
		{Field: "match", Items: n.describeMatches()},
	}
}

// describeMatches lists, on a leader, how far each member's log is known to match its own.
func (n *node) describeMatches() (matches []string) {
	if n.raw.BasicStatus().RaftState != raft.StateLeader {
		return nil
	}
	n.raw.WithProgress(func(id uint64, _ raft.ProgressType, p tracker.Progress) {
		matches = append(matches, fmt.Sprintf("%s %d", sim.ID(id), p.Match))
	})
	return matches
}
