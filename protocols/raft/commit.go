package raft

import "slices"

// advanceCommit commits what a quorum holds.
func (n *Node) advanceCommit() {
	index := n.majorityMatch(n.config.Voters)
	if n.config.Outgoing != 0 {
		index = min(index, n.majorityMatch(n.config.Outgoing))
	}
	// An entry from an earlier term can still be overwritten while a majority holds it,
	// so only entries of this term commit by counting (§5.4.2).
	if index > n.commit && n.log.term(index) == n.term {
		n.commitTo(index)
		n.continueChange()
	}
}

// majorityMatch returns the highest index that a majority of voters holds. A leader that is
// not among them does not count.
func (n *Node) majorityMatch(voters Set) uint64 {
	matches := slices.Grow(n.matches[:0], voters.Len())
	for id := range voters.All {
		// For so few, sorting them as they come is much cheaper than a call to sort.
		matches = append(matches, n.progress[id].match)
		for i := len(matches) - 1; i > 0 && matches[i-1] > matches[i]; i-- {
			matches[i-1], matches[i] = matches[i], matches[i-1]
		}
	}
	n.matches = matches
	return matches[(len(matches)-1)/2]
}

// commitTo commits and applies the entries up to index.
func (n *Node) commitTo(index uint64) {
	for n.commit < index && n.err == nil {
		n.commit++
		e := n.log.at(n.commit)
		n.emitEntry(Committed, n.commit, e)
		var result []byte
		current := true
		if e.Kind == EntryWrite {
			result, current = n.execute(e)
		}
		n.answerLogged(e, result, current)
		n.maybeSnapshot()
	}
}
