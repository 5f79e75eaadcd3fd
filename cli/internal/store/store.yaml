doc: a key-value server with a write-ahead log
# Nothing is replicated, so a second node would be a second store: --nodes 2 fails.
nodes: 1
timeout: 1s
options:
  sync: {default: true, doc: sync the log before answering a write}
node:
  go: ./server
  # Templates also have .Name, and {{each .Members "http://%s:8080"}} lists a cluster.
  args: ['--listen=:8080', '--sync={{.sync}}']
client:
  go: ./client
paths: [store.wal]
observe:
  - {log: 'recovered (\d+) keys', is: recovers, text: 'recovers {n} keys'}
