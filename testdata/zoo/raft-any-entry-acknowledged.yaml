target: raft
wrong: a write succeeds when any entry commits at its index
report: xucito/consensus-core
file: protocols/raft/request.go
find: 'if p.awaits != n.commit || p.entry.Term != e.Term {'
replace: 'if p.awaits != n.commit {'
