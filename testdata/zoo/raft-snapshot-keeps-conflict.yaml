target: raft
wrong: a snapshot leaves in place a log that reaches its index but conflicts with it
report: hashicorp/raft#697
file: protocols/raft/snapshot.go
find: 'if s.Index <= n.commit || n.log.has(s.Index, s.Term) {'
replace: 'if s.Index <= n.log.last() {'
