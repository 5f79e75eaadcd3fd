target: etcd-server
wrong: a commit of the database can save the index of an entry that is not applied yet
report: etcd-io/etcd#13766
module: go.etcd.io/etcd/server/v3
file: etcdserver/server.go
find: 's.consistIndex.SetConsistentApplyingIndex(e.GetIndex(), e.GetTerm())'
replace: 's.consistIndex.SetConsistentIndex(e.GetIndex(), e.GetTerm())'
