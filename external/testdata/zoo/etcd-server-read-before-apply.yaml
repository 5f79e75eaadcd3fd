target: etcd-server
wrong: a linearizable read does not wait until its member has applied the read index
report: the read index, §6.4 of the Raft thesis
module: go.etcd.io/etcd/server/v3
file: etcdserver/read/read.go
find: 'if appliedIndex < confirmedIndex {'
replace: 'if false {'
