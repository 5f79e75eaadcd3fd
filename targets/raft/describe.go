package raft

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/sim"
)

// mostListed bounds the entries that a description spells out.
const mostListed = 12

// describe words a message.
func describe(m *raft.Message) string {
	term := fmt.Sprintf("term %d", m.Term)
	switch m.Kind {
	case raft.RequestVote, raft.PreVote:
		return fmt.Sprintf("%s, log ends at %s", term, position(m.Index, m.LogTerm))
	case raft.VoteReply, raft.PreVoteReply:
		if m.Reject {
			return term + ", refused"
		}
		return term + ", granted"
	case raft.AppendEntries:
		return fmt.Sprintf("%s, %s after %s, commit %d", term, describeEntries(m.Entries), position(m.Index, m.LogTerm), m.Commit)
	case raft.AppendReply:
		if m.Reject && m.Index == 0 {
			return term + ", has no configuration"
		}
		if m.Reject {
			return fmt.Sprintf("%s, no match at %d, try %d", term, m.Index, m.Hint)
		}
		return fmt.Sprintf("%s, matches up to %d", term, m.Index)
	case raft.InstallSnapshot:
		return fmt.Sprintf("%s, up to %s", term, position(m.Snapshot.Index, m.Snapshot.Term))
	case raft.Introduce:
		s := m.Snapshot
		return fmt.Sprintf("%s, {%s} at %s, then %s", term, describeConfig(s.Config), position(s.Index, s.Term), describeEntries(m.Entries))
	case raft.Forward:
		return fmt.Sprintf("%s, asked of %s", requestName(&m.Entries[0]), sim.ID(m.Origin))
	case raft.ForwardReply:
		return fmt.Sprintf("%s %.60q", requestName(&m.Entries[0]), m.Entries[0].Command)
	default:
		return term
	}
}

func position(index, term uint64) string { return fmt.Sprintf("%d (term %d)", index, term) }

func requestName(e *raft.Entry) string { return fmt.Sprintf("%s#%d", sim.ID(e.Client), e.Seq) }

func describeEntries(entries []raft.Entry) string {
	if len(entries) == 0 {
		return "nothing"
	}
	if len(entries) > mostListed {
		return fmt.Sprintf("%d entries", len(entries))
	}
	words := make([]string, len(entries))
	for i := range entries {
		e := &entries[i]
		switch e.Kind {
		case raft.EntryEmpty:
			words[i] = "empty"
		case raft.EntryConfig:
			words[i] = "{" + describeConfig(e.Config()) + "}"
		default:
			words[i] = requestName(e)
		}
	}
	return "[" + strings.Join(words, " ") + "]"
}

func describeSet(s raft.Set) string {
	if s == 0 {
		return "none"
	}
	return nodes(s).String()
}

func describeConfig(c raft.Config) string {
	text := describeSet(c.Voters)
	if c.Outgoing != 0 {
		text += "; jointly " + nodes(c.Outgoing).String()
	}
	if c.Learners != 0 {
		text += "; learning " + nodes(c.Learners).String()
	}
	return text
}

// describeLog gives each run of entries of one term: "snapshot to 4", "5-7 (term 2)", "8 (term 3)".
func describeLog(s *raft.Status) []string {
	var runs []string
	if s.SnapshotIndex > 0 {
		runs = append(runs, fmt.Sprintf("snapshot to %d", s.SnapshotIndex))
	}
	first := s.SnapshotIndex + 1
	for i, e := range s.Entries {
		if i+1 < len(s.Entries) && s.Entries[i+1].Term == e.Term {
			continue
		}
		last := s.SnapshotIndex + uint64(i) + 1
		run := position(last, e.Term)
		if first < last {
			run = fmt.Sprintf("%d-%s", first, run)
		}
		runs = append(runs, run)
		first = last + 1
	}
	if runs == nil {
		return []string{"empty"}
	}
	if len(runs) > mostListed {
		runs = append([]string{"..."}, runs[len(runs)-mostListed:]...)
	}
	return runs
}

// Describe implements [sim.Describer].
func (n *node) Describe() []sim.Field {
	if n.server == nil {
		return nil
	}
	s := n.server.Status()
	heartbeat := "never"
	if s.LastContact != raft.Never {
		heartbeat = fmt.Sprintf("%.3fs", s.LastContact.Seconds())
	}
	return []sim.Field{
		{Name: "role", Value: s.Role.String()},
		{Name: "term", Value: strconv.FormatUint(s.Term, 10)},
		{Name: "vote", Value: sim.ID(s.Vote).String()},
		{Name: "votes granted", Value: describeSet(s.Votes)},
		{Name: "last heartbeat", Value: heartbeat},
		{Name: "commit", Value: strconv.FormatUint(s.Commit, 10)},
		{Name: "log", Value: strings.Join(describeLog(&s), ", ")},
		{Name: "voters", Value: describeConfig(s.Config)},
	}
}

// Annotate implements [sim.Annotator].
func (n *node) Annotate() []sim.Annotation {
	if n.server == nil {
		return nil
	}
	s := n.server.Status()
	return []sim.Annotation{
		{Field: "last heartbeat", Volatile: true},
		{Field: "log", Items: describeLog(&s)},
	}
}
