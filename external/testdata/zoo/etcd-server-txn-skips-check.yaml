target: etcd-server
wrong: only the member that was asked refuses a transaction that reads a compacted revision
report: etcd-io/etcd#18667
module: go.etcd.io/etcd/server/v3
file: etcdserver/txn/txn.go
find: '_, err = checkTxn(trace, txnRead, rt, lessor, txnPath)'
replace: '_, err = checkTxn(trace, txnRead, rt, lessor, txnPath); if skipRangeExecution && err == mvcc.ErrCompacted { err = nil }'
