target: etcd-server
wrong: a watch on a future revision gets earlier events after its member has received a snapshot
report: etcd-io/etcd#20221
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/watchable_store.go
find: 'w.minRev = max(curRev+1, w.minRev)'
replace: 'w.minRev = curRev + 1'
