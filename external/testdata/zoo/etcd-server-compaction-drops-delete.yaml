target: etcd-server
wrong: a compaction at the revision of a delete drops its event
report: etcd-io/etcd#18089
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/key_index.go
find: 'tomb >= atRev'
replace: 'tomb > atRev'
