target: etcd-server
wrong: a leader counts its own copy of an entry before that is on disk, so a single member can lose a write
report: etcd-io/etcd#14370
module: go.etcd.io/raft/v3
file: raft.go
find: 'li = r.raftLog.append(cloned...)'
replace: 'li = r.raftLog.append(cloned...); if pr := r.trk.Progress[r.id]; pr != nil && pr.MaybeUpdate(li) { r.maybeCommit() }'
