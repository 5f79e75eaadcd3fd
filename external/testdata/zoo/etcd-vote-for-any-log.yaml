target: etcd
wrong: a node votes for a candidate whose log is behind its own
report: the election restriction, §5.4.1 of the Raft paper
module: go.etcd.io/raft/v3
file: raft.go
find: 'r.raftLog.isUpToDate(candLastID)'
replace: 'true'
