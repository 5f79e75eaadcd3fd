package raft

import (
	"errors"
	"time"
)

// Reasons for which [Node.Reconfigure] and [Node.Transfer] refuse. Nothing has changed.
var (
	ErrNotLeader = errors.New("raft: this server is not the leader")
	ErrBusy      = errors.New("raft: the leader is new, or a membership change or transfer is under way; try again")
)

// Change is the membership that a cluster should move to.
type Change struct {
	Voters, Learners Set
	// Joint goes through a joint configuration even if only one voter comes or goes.
	Joint bool
}

// configEntry is a configuration and the index from which it holds.
type configEntry struct {
	Config
	index uint64
}

// Reconfigure begins a membership change at the leader. If at most one voter comes or goes it
// takes one entry (thesis §4.1), and otherwise two, through a joint configuration (§6). The
// change may still be lost with the leader; [ConfigChanged] and [Committed] events show its fate.
//
// A new voter counts at once, so add a server as a learner first if it has much to catch up.
// A leader that removes itself steps down when the change has committed.
func (n *Node) Reconfigure(now time.Duration, change Change) error {
	next := Config{Voters: change.Voters, Learners: change.Learners}
	if err := next.validate(); err != nil {
		return err
	}
	if err := n.beginAsLeader(now); err != nil {
		return err
	}
	// Majorities are sure to overlap only between neighbouring configurations. So changes go
	// one at a time, and wait for a commit in this term, which rules out a rival change that an
	// earlier leader left on a minority.
	if n.isChanging() || !n.hasCommittedInTerm() {
		return ErrBusy
	}
	if change.Joint || (next.Voters^n.config.Voters).Len() > 1 {
		next.Outgoing = n.config.Voters
	}
	n.proposeConfig(next)
	return n.finish()
}

// beginAsLeader opens an input that only a leader that is not handing over can take.
func (n *Node) beginAsLeader(now time.Duration) error {
	switch {
	case !n.begin(now):
		return n.err
	case n.role != Leader:
		return ErrNotLeader
	case n.successor != None:
		return ErrBusy
	}
	return nil
}

func (n *Node) isChanging() bool { return !n.configCommitted() || n.config.Outgoing != 0 }

func (n *Node) configCommitted() bool { return n.configs[len(n.configs)-1].index <= n.commit }

func (n *Node) proposeConfig(c Config) {
	n.track(c.Members() &^ n.config.Members())
	n.propose(Entry{Kind: EntryConfig, Command: c.appendTo(make([]byte, 0, configSize))})
}

// continueChange takes the leader's next step, if any, once the configuration has committed.
func (n *Node) continueChange() {
	switch {
	case !n.configCommitted():
	case n.config.Outgoing != 0:
		n.proposeConfig(Config{Voters: n.config.Voters, Learners: n.config.Learners})
	case !n.config.Voters.Has(n.opts.ID):
		n.heartbeat() // the followers learn of the commit
		n.emit(LeaderRemoved, None, n.commit)
		n.becomeFollower(n.term)
	}
}

// mayBeVoter reports whether the cluster may need this server as its leader. One that is being
// removed may hold the only copy of that change, so it stands until it knows the change to be
// committed, though without counting its own vote (thesis §4.2.2).
//
// So does one whose log is too recent for a candidate that counts it as a voter. That candidate
// may never win without it, and yet refuse all the others. If elected, it repairs their logs and steps down.
func (n *Node) mayBeVoter() bool {
	electorate := n.config.electorate()
	if electorate.Has(n.opts.ID) || n.blocksElection && electorate != 0 {
		return true
	}
	return !n.configCommitted() && n.configs[len(n.configs)-2].electorate().Has(n.opts.ID)
}

// configAt returns the position in configs of the configuration that holds at index.
func (n *Node) configAt(index uint64) int {
	i := len(n.configs) - 1
	for n.configs[i].index > index {
		i--
	}
	return i
}

// adoptConfigsAfter puts in force the configurations logged after an index. They do not wait
// to be committed (§6).
func (n *Node) adoptConfigsAfter(index uint64) {
	for index++; index <= n.log.last(); index++ {
		if e := n.log.at(index); e.Kind == EntryConfig {
			n.setConfigs(append(n.configs, configEntry{e.Config(), index}))
		}
	}
}

// rollBackConfig forgets the configurations that a truncation took out of the log.
func (n *Node) rollBackConfig() {
	if kept := n.configAt(n.log.last()) + 1; kept < len(n.configs) {
		n.setConfigs(n.configs[:kept])
	}
}

func (n *Node) resetConfig(index uint64, c Config) {
	n.setConfigs(append(n.configs[:0], configEntry{c, index}))
}

func (n *Node) setConfigs(configs []configEntry) {
	latest := configs[len(configs)-1]
	n.configs, n.config = configs, latest.Config
	n.host.Event(Event{Kind: ConfigChanged, Term: n.term, Index: latest.index, Config: &n.config})
}
