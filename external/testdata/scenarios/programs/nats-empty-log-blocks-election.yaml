# A replica that has restarted before its first entry cannot make up a quorum (docs/findings.md).
format: 1
target: nats
seed: 1
nodes: 3
options: {sync-interval: always}
calm: 30s
workload:
  service: lin-kv
  clients: 1
  operations:
    - {client: c1, at: 15s, do: put, key: x, value: "1;"}
    - {client: c1, at: 30s, do: get, key: x}
faults:
  - {when: 'syncs jetstream/*/_js_/S-R3F-*/msgs/*.blk', on: n2, do: crash, node: n2}
  - {at: 28s, do: crash, how: keep, node: leader, for: forever}
recorded: {check: liveness}
