target: raft
wrong: a leader counts its own copy before it is stored, so a sole voter answers too early
report: etcd-io/etcd#14370
file: protocols/raft/leader.go
find: "\tn.sync()\n"
replace: "\tdefer n.sync()\n"
