# BootstrapCluster is killed between its two writes, and cannot be called again (docs/findings.md).
format: 1
target: hashicorp-bolt
seed: 1
nodes: 1
calm: 2s
workload: {service: lin-kv, clients: 1, operations: [{client: c1, at: 2s, do: get, key: x}]}
faults:
  - {when: syncs raft.db, nth: 6, do: crash, how: keep, node: n1, for: 1s}
recorded: {check: liveness}
