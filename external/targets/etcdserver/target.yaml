name: etcd-server
doc: the etcd server as released, with its real sockets and files
nodes: [3, 3, 3, 3, 3, 3, 1, 1, 1, 1, 5] # One member costs a third as much, and has all the bugs of the store.
timeout: 1s
filesystem: ext4
words: {epoch: term, leader: leader}
actions: [compact, defragment, move-leader]
membership: true
paths: ['data/member/wal/*', 'data/member/snap/db', 'data/member/snap/*']

# An option's first value is etcd's default, unless it is the client's.
options:
  unsafe-no-fsync: {default: false, doc: never sync a file}
  reads: {default: linearizable, choices: [linearizable, serializable], doc: whether a member asks a quorum before it answers a get}
  client-retries: {default: false, doc: "let the client library repeat calls, as it does by default; it can then repeat a write"}
  excuse-known: {default: true, doc: "pass over etcd's known fault after a crash in a member's first start"}
  pace: {default: 1s, draw: [1s, 500ms], doc: "the mean time between the bursts of c1's own requests; with 0s it makes none"}
  snapshot-count: {default: 10000, draw: [10000, 20, 5, 5], doc: entries between snapshots}
  snapshot-catchup-entries: {default: 5000, draw: [5000, 5, 1, 1], doc: entries that are kept for slow followers after a snapshot}
  compaction-batch-limit: {default: 1000, draw: [1000, 4, 2], doc: revisions that a compaction deletes in one commit}
  backend-batch-interval: {default: 100ms, draw: [100ms, 100ms, 10ms, 2s], doc: the longest time between commits of the database}
  backend-batch-limit: {default: 10000, draw: [10000, 10000, 10000, 3], doc: the most changes in one commit of the database}
  pre-vote: {default: true, draw: [true, true, false], doc: ask before starting an election}
  strict-reconfig-check: {default: true, draw: [true, false], doc: refuse a change of membership that would leave no healthy quorum}

node:
  go: go.etcd.io/etcd/server/v3
  # Processes with the same arguments start faster, so all that varies is in the file.
  args: [--config-file=etcd.yaml]
  files:
    etcd.yaml: |
      name: {{.Name}}
      data-dir: data
      listen-peer-urls: http://0.0.0.0:2380
      listen-client-urls: http://0.0.0.0:2379
      initial-advertise-peer-urls: http://{{.Name}}:2380
      advertise-client-urls: http://{{.Name}}:2379
      initial-cluster: {{each .Members "%s=http://%s:2380"}}
      initial-cluster-state: {{if .Joins}}existing{{else}}new{{end}}
      enable-grpc-gateway: false
      watch-progress-notify-interval: 2000000000
      unsafe-no-fsync: {{.unsafe_no_fsync}}
      snapshot-count: {{.snapshot_count}}
      snapshot-catchup-entries: {{.snapshot_catchup_entries}}
      compaction-batch-limit: {{.compaction_batch_limit}}
      backend-batch-interval: {{.backend_batch_interval.Nanoseconds}}
      backend-batch-limit: {{.backend_batch_limit}}
      pre-vote: {{.pre_vote}}
      strict-reconfig-check: {{.strict_reconfig_check}}

client:
  go: ./client
  files:
    settings.json: |
      {
        "Nodes": [{{each .Nodes "\"%s\""}}],
        "Pace": {{if eq .Number 1}}{{.pace.Nanoseconds}}{{else}}0{{end}},
        "Retries": {{.client_retries}},
        "Serializable": {{eq .reads "serializable"}}
      }

observe:
  - {log: '^violation: ', is: violation}
  # A node that joins exits if it cannot reach the others, or if they are not ready for it.
  - {log: 'cannot fetch cluster info from peer urls', is: may-exit}
  - {log: 'error validating peerURLs', is: may-exit}
  - {log: 'incompatible with current running cluster', is: may-exit}
  # One that is interrupted in its first start may never learn who the members are, or panic (etcd-io/etcd#12578).
  - {log: &empty-log '"restarting local member".*"commit-index":0\}', is: needs-repair, if: excuse-known}
  - {log: *empty-log, is: may-exit, if: excuse-known}
  - {log: ' became leader at term (\d+)', is: leads}
  - {log: ' became (?:follower|candidate) at term (\d+)', is: enters}
  - {log: '"saved snapshot to disk","snapshot-index":(\d+)', is: saves-snapshot, text: 'saves a snapshot at index {n}'}
  - {log: '"sending database snapshot","snapshot-index":(\d+)', is: sends-snapshot, text: 'sends its snapshot of index {n}'}
  - {log: '"applying snapshot".*"incoming-leader-snapshot-index":(\d+)', is: receives-snapshot, text: 'receives a snapshot of index {n}'}
  - {log: '"applied snapshot".*"incoming-leader-snapshot-index":(\d+)', is: applies-snapshot, text: 'has applied the snapshot of index {n}'}
  - {log: '"compact tree index","revision":(\d+)', is: starts-compaction, text: 'starts to compact up to revision {n}'}
  - {log: '"finished scheduled compaction","compact-revision":(\d+)', is: ends-compaction, text: 'has compacted up to revision {n}'}
  - {log: '"defragmenting"', is: starts-defragmenting, text: starts to defragment its database}
  - {log: '"finished defragmenting directory"', is: ends-defragmenting, text: has defragmented its database}
