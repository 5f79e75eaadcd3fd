# A member that is killed as it first starts never learns who the members are (docs/findings.md).
format: 1
target: etcd-server
seed: 1
nodes: 1
options: {excuse-known: false, pace: 0s}
calm: 2s
workload: {service: lin-kv, clients: 1, operations: [{client: c1, at: 2s, do: get, key: x}]}
faults:
  - {when: logs starting local member, do: crash, how: keep, node: n1, for: 1s}
recorded: {check: liveness}
