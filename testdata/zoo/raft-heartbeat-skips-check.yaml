target: raft
wrong: an empty append skips the check of the previous entry's term
report: Students' Guide to Raft; xucito/consensus-core
file: protocols/raft/replication.go
find: '} else if !n.log.has(prev, m.LogTerm) {'
replace: '} else if !n.log.has(prev, m.LogTerm) && (len(entries) > 0 || prev > n.log.last()) {'
