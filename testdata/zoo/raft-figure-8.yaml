target: raft
wrong: entries of an earlier term commit by counting
report: canonical/raft#336
file: protocols/raft/commit.go
find: 'if index > n.commit && n.log.term(index) == n.term {'
replace: 'if index > n.commit {'
