target: raft
wrong: installing a snapshot sets the current term back to the snapshot's
report: xucito/consensus-core
file: protocols/raft/snapshot.go
find: 'n.restore(s, m.From)'
replace: 'n.restore(s, m.From); n.enterTerm(s.Term); n.saveVote()'
