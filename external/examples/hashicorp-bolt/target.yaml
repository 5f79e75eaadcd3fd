name: hashicorp-bolt
doc: a key-value store on hashicorp/raft, with its TCP transport, raft-boltdb and its file snapshot store
nodes: 3
timeout: 1s
filesystem: ext4
options:
  no-sync: {default: false, doc: "set bolt's NoSync, which gives up durability"}
  snapshot-every: {default: 8192, draw: [8192, 4], doc: 'entries between snapshots, and kept behind one'}
node:
  go: ./server
  args:
    - '--raft={{.Name}}:7000'
    - '--cluster={{each .Nodes "%s:7000"}}'
    - '--http=:8000'
    - '--no-sync={{.no_sync}}'
    - '--snapshot-every={{.snapshot_every}}'
client:
  go: ./client
observe:
  - {log: 'election won: term=(\d+)', is: leads}
  - {log: 'snapshot complete up to: index=(\d+)', is: snapshots, text: 'takes a snapshot at {index}'}
  - {log: 'Installed remote snapshot', is: installs-snapshot, text: "installs the leader's snapshot"}
  - {log: 'clearing log suffix: from=(\d+)', is: truncates, text: 'drops its log from {index} on'}
paths: [raft.db, snapshots]
words: {epoch: term}
