target: etcd-server
wrong: a watch whose stream is full passes over compacted events, and is not cancelled
report: etcd-io/etcd#17529
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/watchable_store.go
find: 'if w.minRev < compactionRev {'
replace: 'if false {'
