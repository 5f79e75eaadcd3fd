target: raft
wrong: the vote does not survive a restart
report: seaweedfs/raft#9
file: protocols/raft/storage.go
find: 'n.opts.Storage.SaveVote(n.term, n.vote)'
replace: 'n.opts.Storage.SaveVote(n.term, None)'
