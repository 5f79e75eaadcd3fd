package raft

import (
	"strings"

	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// eventMarks gives the mark of each event that has one. A text tells of the event's peer first,
// if at all, and then of its term or its index.
var eventMarks = [...]scenario.Mark{
	raft.PreVoteStarted:   {Name: "pre-vote", Text: "asks for pre-votes in term {epoch}"},
	raft.Campaigned:       {Name: "stands", Text: "stands for election in term {epoch}"},
	raft.Voted:            {Name: "votes", Text: "votes for {node} in term {epoch}"},
	raft.VoteRefused:      {Name: "vote refused", Text: "refuses {node} its vote in term {epoch}"},
	raft.VoteIgnored:      {Name: "candidate ignored", Text: "ignores candidate {node}, since it hears a leader"},
	raft.Followed:         {Name: "follows", Text: "follows {node} in term {epoch}"},
	raft.QuorumLost:       {Name: "quorum lost", Text: "hears from no quorum in term {epoch}"},
	raft.TransferStarted:  {Name: "transfer begun", Text: "begins to hand over to {node}"},
	raft.TransferAborted:  {Name: "transfer given up", Text: "gives up handing over to {node}"},
	raft.TransferAccepted: {Name: "transfer accepted", Text: "is told by {node} to take over"},
	raft.Batched:          {Name: "batch", Text: "sends {node} several entries from index {index}"},
	raft.Pipelined:        {Name: "pipelined", Text: "sends {node} index {index} before earlier ones are answered"},
	raft.Backtracked:      {Name: "backtracks", Text: "finds that the log of {node} differs, and retries from index {index}"},
	raft.Truncated:        {Name: "log truncated", Text: "drops what conflicts with the log of {node}, from index {index}"},
	raft.DuplicateSkipped: {Name: "duplicate skipped", Text: "skips a repeated request at index {index}"},
	raft.SnapshotTaken:    {Name: "snapshot taken", Text: "replaces its log up to index {index} with a snapshot"},
	raft.SnapshotSent:     {Name: "snapshot sent", Text: "sends {node} its snapshot up to index {index}"},
	raft.SnapshotRestored: {Name: "snapshot installed", Text: "installs the snapshot of {node} up to index {index}"},
	raft.LeaderRemoved:    {Name: "leader removed", Text: "has committed its own removal"},
	raft.RequestForwarded: {Name: "request forwarded", Text: "forwards a request to {node}"},
	raft.RequestHeld:      {Name: "request held", Text: "holds a request until there is a leader"},
	raft.RequestExpired:   {Name: "request expired", Text: "drops a request that found no leader"},
	raft.RequestShed:      {Name: "request shed", Text: "drops a request, since too many wait"},
	raft.ReplyRepeated:    {Name: "reply repeated", Text: "answers a retried request from its session"},
	raft.ServedByLog:      {Name: "read by log", Text: "answers a read from its entry at index {index}"},
	raft.ServedByIndex:    {Name: "read by index", Text: "answers a read at index {index}, as confirmed leader"},
	raft.ServedByLease:    {Name: "read by lease", Text: "answers a read at index {index}, under its lease"},
	raft.Joined:           {Name: "joins", Text: "gets its first configuration from {node}, with the log up to index {index}"},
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
		if m.Name != "" {
			marks = append(marks, m)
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

// tellsOfTerm says of each event whether its mark takes the term rather than the index.
var tellsOfTerm = func() (tells [len(eventMarks)]bool) {
	for kind, m := range eventMarks {
		tells[kind] = strings.Contains(m.Text, "{epoch}")
	}
	return tells
}()

// Event implements [raft.Host].
func (n *node) Event(e raft.Event) {
	switch e.Kind {
	case raft.EnteredTerm:
		n.env.Entered(e.Term)
	case raft.Elected:
		n.env.Leads(e.Term)
	case raft.SteppedDown:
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
	name, position := eventMarks[e.Kind].Name, e.Index
	if tellsOfTerm[e.Kind] {
		position = e.Term
	}
	if e.Peer == raft.None {
		n.env.Mark(name, position)
	} else {
		n.env.Mark(name, uint64(e.Peer), position)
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
	before, since := n.config, n.configIndex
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
	case index < since:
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
