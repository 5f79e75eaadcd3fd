# A power failure tears the first write of a bbolt file, which then cannot be opened (docs/findings.md).
format: 1
target: hashicorp-bolt
seed: 10
nodes: 1
calm: 2s
workload: {service: lin-kv, clients: 1, operations: [{client: c1, at: 2s, do: get, key: x}]}
faults:
  - {when: syncs raft.db, nth: 1, do: crash, how: tear, node: n1, for: 1s}
recorded: {check: exit}
