target: raft
wrong: a single-server change starts before a commit in the leader's term
report: baidu/braft#182
file: protocols/raft/membership.go
find: 'if n.isChanging() || !n.hasCommittedInTerm() {'
replace: 'if n.isChanging() {'
