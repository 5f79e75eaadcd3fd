target: etcd-server
wrong: a defragmentation commits changes without their index, so a crash has them applied twice
report: etcd-io/etcd#14685
module: go.etcd.io/etcd/server/v3
file: storage/backend/backend.go
find: 'b.batchTx.unsafeCommit(true)'
replace: 'hooks := b.hooks; b.hooks = nil; b.batchTx.unsafeCommit(true); b.hooks = hooks'
