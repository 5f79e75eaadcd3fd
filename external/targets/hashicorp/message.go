package hashicorp

import (
	"fmt"
	"strings"

	"github.com/hashicorp/raft"
)

func messageType(message any) string {
	if a, ok := message.(*answer); ok {
		_, response := a.to.types()
		return response
	}
	request, _ := message.(*call).types()
	return request
}

func (c *call) types() (request, response string) {
	switch c.command.(type) {
	case *raft.RequestVoteRequest:
		return "RequestVote", "RequestVoteResponse"
	case *raft.RequestPreVoteRequest:
		return "RequestPreVote", "RequestPreVoteResponse"
	case *raft.InstallSnapshotRequest:
		return "InstallSnapshot", "InstallSnapshotResponse"
	case *raft.TimeoutNowRequest:
		return "TimeoutNow", "TimeoutNowResponse"
	}
	if c.isHeartbeat() {
		return "Heartbeat", "HeartbeatResponse"
	}
	return "AppendEntries", "AppendEntriesResponse"
}

func describe(message any) string {
	switch m := message.(type) {
	case *call:
		if r, ok := m.command.(*raft.AppendEntriesRequest); ok && m.isHeartbeat() {
			return fmt.Sprintf("term %d", r.Term)
		}
		return describe(m.command)
	case *answer:
		if m.Error != nil {
			return m.Error.Error()
		}
		return describe(m.Response)
	case *raft.AppendEntriesRequest:
		return fmt.Sprintf("term %d, after %d@%d, entries [%s], commit %d",
			m.Term, m.PrevLogEntry, m.PrevLogTerm, strings.Join(describeEntries(m.Entries), " "), m.LeaderCommitIndex)
	case *raft.AppendEntriesResponse:
		return fmt.Sprintf("term %d, success %t, last %d", m.Term, m.Success, m.LastLog)
	case *raft.RequestVoteRequest:
		return fmt.Sprintf("term %d, last %d@%d, transfer %t", m.Term, m.LastLogIndex, m.LastLogTerm, m.LeadershipTransfer)
	case *raft.RequestVoteResponse:
		return fmt.Sprintf("term %d, granted %t", m.Term, m.Granted)
	case *raft.RequestPreVoteRequest:
		return fmt.Sprintf("term %d, last %d@%d", m.Term, m.LastLogIndex, m.LastLogTerm)
	case *raft.RequestPreVoteResponse:
		return fmt.Sprintf("term %d, granted %t", m.Term, m.Granted)
	case *raft.InstallSnapshotRequest:
		return fmt.Sprintf("term %d, up to %d@%d", m.Term, m.LastLogIndex, m.LastLogTerm)
	case *raft.InstallSnapshotResponse:
		return fmt.Sprintf("term %d, success %t", m.Term, m.Success)
	}
	return ""
}

// describeEntries writes index@term, with runs of one term as in "3..7@2". A nil entry is a gap in a log.
func describeEntries(entries []*raft.Log) (runs []string) {
	var first *raft.Log // of the present run
	for i, entry := range entries {
		if entry == nil {
			continue
		}
		if first == nil {
			first = entry
		}
		runGoesOn := i+1 < len(entries) && entries[i+1] != nil && entries[i+1].Term == entry.Term
		if runGoesOn {
			continue
		}
		if first == entry {
			runs = append(runs, fmt.Sprintf("%d@%d", entry.Index, entry.Term))
		} else {
			runs = append(runs, fmt.Sprintf("%d..%d@%d", first.Index, entry.Index, entry.Term))
		}
		first = nil
	}
	return runs
}
