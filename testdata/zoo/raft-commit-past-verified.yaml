target: raft
wrong: a follower commits up to the end of its own log
report: Students' Guide to Raft; xucito/consensus-core
file: protocols/raft/replication.go
find: 'n.commitTo(min(m.Commit, verified))'
replace: 'n.commitTo(min(m.Commit, n.log.last()))'
