target: etcd-server
wrong: a restart leaves a lone delete out of the index, so a compaction at its revision drops its event
report: etcd-io/etcd#19179
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/kvstore.go
find: 'ki.restoreTombstone(lg, rev.Main, rev.Sub)'
replace: 'continue'
