target: etcd-server
wrong: a watch gets old events again after its member has received a snapshot
report: etcd-io/etcd#15271
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/watchable_store.go
find: 'w.minRev = rev + 1'
replace: 'if w.victim { w.minRev = rev + 1 }'
