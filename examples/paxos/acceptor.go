package paxos

// An acceptor is the part of a node that outlives a crash.
type acceptor struct {
	promised Ballot
	votes    []Vote // by slot-1; a zero ballot is no vote
}

func (a *acceptor) remember(record Vote) {
	a.promised = max(a.promised, record.Ballot)
	for uint64(len(a.votes)) < record.Slot {
		a.votes = append(a.votes, Vote{})
	}
	if record.Slot > 0 {
		a.votes[record.Slot-1] = record
	}
}

// Promised returns the ballot below which the node accepts nothing.
func (a *acceptor) Promised() Ballot { return a.promised }

func (n *Node) store(record Vote) error {
	n.remember(record)
	return n.config.Host.Store(record)
}

// admits reports whether the node may follow a ballot. If not, it tells the proposer.
func (n *Node) admits(from int, b Ballot) bool {
	if b < n.promised {
		n.config.Host.Send(from, Reject{n.promised})
		return false
	}
	n.hear(b)
	n.wait()
	return true
}

func (n *Node) onPrepare(from int, m Prepare) error {
	if !n.admits(from, m.Ballot) {
		return nil
	}
	if m.Ballot > n.promised {
		if err := n.store(Vote{Ballot: m.Ballot}); err != nil {
			return err
		}
	}
	promise := Promise{Ballot: m.Ballot}
	for _, v := range n.votes {
		if v.Slot >= m.From {
			promise.Votes = append(promise.Votes, v)
		}
	}
	n.config.Host.Send(from, promise)
	return nil
}

func (n *Node) onAccept(from int, m Accept) error {
	if !n.admits(from, m.Ballot) {
		return nil
	}
	if err := n.store(Vote(m)); err != nil {
		return err
	}
	n.config.Host.Send(from, Accepted{m.Ballot, m.Slot})
	return nil
}
