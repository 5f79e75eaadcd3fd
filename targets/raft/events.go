package raft

import (
	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A markNumber says which of an event's numbers its mark takes, after the event's peer if it has one.
type markNumber uint8

const (
	withIndex markNumber = iota
	withTerm
)

// eventMarks gives the mark of each event that has one.
var eventMarks = [...]struct {
	name, text string
	number     markNumber
}{
	raft.PreVoteStarted:   {"pre-vote", "asks for pre-votes in term {epoch}", withTerm},
	raft.Campaigned:       {"stands", "stands for election in term {epoch}", withTerm},
	raft.Voted:            {"votes", "votes for {node} in term {epoch}", withTerm},
	raft.VoteRefused:      {"vote refused", "refuses {node} its vote in term {epoch}", withTerm},
	raft.VoteIgnored:      {"candidate ignored", "ignores candidate {node}, since it hears a leader", withIndex},
	raft.Followed:         {"follows", "follows {node} in term {epoch}", withTerm},
	raft.QuorumLost:       {"quorum lost", "hears from no quorum in term {epoch}", withTerm},
	raft.TransferStarted:  {"transfer begun", "begins to hand over to {node}", withIndex},
	raft.TransferAborted:  {"transfer given up", "gives up handing over to {node}", withIndex},
	raft.TransferAccepted: {"transfer accepted", "is told by {node} to take over", withIndex},
	raft.Batched:          {"batch", "sends {node} several entries from index {index}", withIndex},
	raft.Pipelined:        {"pipelined", "sends {node} index {index} before earlier ones are answered", withIndex},
	raft.Backtracked:      {"backtracks", "finds that the log of {node} differs, and retries from index {index}", withIndex},
	raft.Truncated:        {"log truncated", "drops what conflicts with the log of {node}, from index {index}", withIndex},
	raft.DuplicateSkipped: {"duplicate skipped", "skips a repeated request at index {index}", withIndex},
	raft.SnapshotTaken:    {"snapshot taken", "replaces its log up to index {index} with a snapshot", withIndex},
	raft.SnapshotSent:     {"snapshot sent", "sends {node} its snapshot up to index {index}", withIndex},
	raft.SnapshotRestored: {"snapshot installed", "installs the snapshot of {node} up to index {index}", withIndex},
	raft.LeaderRemoved:    {"leader removed", "has committed its own removal", withIndex},
	raft.RequestForwarded: {"request forwarded", "forwards a request to {node}", withIndex},
	raft.RequestHeld:      {"request held", "holds a request until there is a leader", withIndex},
	raft.RequestExpired:   {"request expired", "drops a request that found no leader", withIndex},
	raft.RequestShed:      {"request shed", "drops a request, since too many wait", withIndex},
	raft.ReplyRepeated:    {"reply repeated", "answers a retried request from its session", withIndex},
	raft.ServedByLog:      {"read by log", "answers a read from its entry at index {index}", withIndex},
	raft.ServedByIndex:    {"read by index", "answers a read at index {index}, as confirmed leader", withIndex},
	raft.ServedByLease:    {"read by lease", "answers a read at index {index}, under its lease", withIndex},
	raft.Joined:           {"joins", "gets its first configuration from {node}, with the log up to index {index}", withIndex},
}

// Marks that stand for no single kind of event.
const (
	snapshotLoaded  = "snapshot loaded"
	singleChange    = "single change"
	jointChange     = "joint change"
	hasLearners     = "learners"
	configUndone    = "change rolled back"
	operatorRefused = "operator refused"
	replaced        = "replaced"
	rejoins         = "rejoins"
)

func declaredMarks() []scenario.Mark {
	var marks []scenario.Mark
	for _, m := range eventMarks {
		if m.name != "" {
			marks = append(marks, scenario.Mark{Name: m.name, Text: m.text})
		}
	}
	return append(marks,
		scenario.Mark{Name: snapshotLoaded, Text: "starts from its snapshot up to index {index}"},
		scenario.Mark{Name: singleChange, Text: "logs at index {index} that the voters are {nodes}"},
		scenario.Mark{Name: jointChange, Text: "logs at index {index} a joint change from {nodes} to {nodes}"},
		scenario.Mark{Name: hasLearners, Text: "has the learners {nodes}"},
		scenario.Mark{Name: configUndone, Text: "goes back to the configuration of index {index}"},
		scenario.Mark{Name: operatorRefused, Text: "refuses the operator's request"},
		scenario.Mark{Name: replaced, Text: "is a new server with an empty disk, under the ID of one that has left"},
		scenario.Mark{Name: rejoins, Text: "has joined under an ID that was used before"},
	)
}

// Event implements [raft.Host].
func (n *node) Event(e raft.Event) {
	switch e.Kind {
	case raft.EnteredTerm:
		n.env.Entered(e.Term)
	case raft.Elected:
		n.leads = e.Term
		n.env.Leads(e.Term)
	case raft.SteppedDown:
		n.leads = 0
		n.env.StopsLeading(e.Term)
	case raft.Committed:
		n.env.Committed(e.Index, digest(e.Entry))
	case raft.Applied:
		n.env.Applied(e.Index, sim.ID(e.Entry.Client), e.Entry.Seq)
		n.env.State(e.Index, n.machine.Digest())
	case raft.SnapshotRestored:
		if e.Peer == raft.None {
			n.env.Mark(snapshotLoaded, e.Index)
		} else {
			n.mark(&e)
		}
		n.env.Restored(e.Index)
		n.env.State(e.Index, n.machine.Digest())
	case raft.ConfigChanged:
		n.configChanged(e.Index, *e.Config)
	case raft.Joined:
		n.mark(&e)
		if n.cluster.erased.Has(n.env.ID()) {
			n.env.Mark(rejoins)
		}
	default:
		n.mark(&e)
	}
}

func (n *node) mark(e *raft.Event) {
	m := &eventMarks[e.Kind]
	number := e.Index
	if m.number == withTerm {
		number = e.Term
	}
	if e.Peer == raft.None {
		n.env.Mark(m.name, number)
	} else {
		n.env.Mark(m.name, uint64(e.Peer), number)
	}
}

// digest identifies an entry. A request's client and number stand for its command.
func digest(e *raft.Entry) uint64 {
	if e.Kind == raft.EntryConfig {
		return sim.Mix(sim.Hash(e.Command), e.Term)
	}
	return sim.Mix(sim.Mix(e.Term, e.Client), e.Seq)
}

func (n *node) configChanged(index uint64, c raft.Config) {
	before, beforeIndex := n.config, n.configIndex
	n.config, n.configIndex = c, index
	for id := range c.Members().All {
		n.cluster.lastNamed[id] = max(n.cluster.lastNamed[id], index)
	}
	if n.server == nil || c == before {
		return // A start reports only the configuration in which it ends.
	}
	n.reportMembers()
	switch {
	case before == raft.Config{}: // The first is no change.
	case index < beforeIndex:
		n.env.Mark(configUndone, index)
	case c.Outgoing != 0:
		n.env.Mark(jointChange, index, uint64(nodes(c.Outgoing)), uint64(nodes(c.Voters)))
	case before.Outgoing == 0 && c.Voters != before.Voters:
		n.env.Mark(singleChange, index, uint64(nodes(c.Voters)))
	}
	if c.Learners&^before.Learners != 0 {
		n.env.Mark(hasLearners, uint64(nodes(c.Learners)))
	}
}

func (n *node) reportMembers() {
	n.env.Members(nodes(n.config.Voters), nodes(n.config.Outgoing), nodes(n.config.Learners))
}
