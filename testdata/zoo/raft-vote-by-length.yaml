target: raft
wrong: votes compare the length of logs only
report: Students' Guide to Raft
file: protocols/raft/log.go
find: 'if l.lastTerm() != term {'
replace: 'if false {'
