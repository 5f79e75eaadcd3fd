target: raft
wrong: a late, shorter append cuts the log
report: ktoso/akka-raft#66
shallow: true
file: protocols/raft/replication.go
find: 'for len(entries) > 0 && n.log.has(prev+1, entries[0].Term) {'
replace: 'for false {'
