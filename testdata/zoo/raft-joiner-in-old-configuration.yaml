target: raft
wrong: a new server catches up through old configurations, and stands in one that names an earlier server with its ID
report: follows from Ongaro's dissertation, section 4.4, once an ID is used again
file: protocols/raft/join.go
find: 'end := max(n.log.base, n.configs[len(n.configs)-1].index)'
replace: 'end := n.log.base'
