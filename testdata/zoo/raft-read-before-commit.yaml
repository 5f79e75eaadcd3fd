target: raft
wrong: a new leader serves reads before it has committed in its term
report: etcd-io/etcd#7331
file: protocols/raft/read.go
find: 'bool { return n.hasCommittedInTerm() }'
replace: 'bool { return true }'
