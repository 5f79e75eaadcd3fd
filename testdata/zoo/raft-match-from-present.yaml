target: raft
wrong: a reply sets the match index from the end of the leader's present log, not from the request answered
report: Students' Guide to Raft
shallow: true
file: protocols/raft/replication.go
find: 'p.acknowledged(m.Index)'
replace: 'p.acknowledged(n.log.last())'
