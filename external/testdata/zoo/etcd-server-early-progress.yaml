target: etcd-server
wrong: a watch that lags is told of progress before it has its events
report: etcd-io/etcd#15220
module: go.etcd.io/etcd/server/v3
file: storage/mvcc/watchable_store.go
find: 'if _, ok := s.synced.watchers[w]; !ok {'
replace: 'if false {'
