target: etcd-server
wrong: a compaction that a crash has interrupted is forgotten, with a part of the history gone
report: etcd-io/etcd#17780
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/kvstore.go
find: 'if scheduledCompact != 0 {'
replace: 'if false {'
