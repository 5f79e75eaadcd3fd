target: etcd-server
wrong: a restart forgets the revisions of the last deletes
report: etcd-io/etcd#17780
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/kvstore.go
find: 'currentRev = rev.Main'
replace: 'if !isTombstone(rkv.key) { currentRev = rev.Main }'
