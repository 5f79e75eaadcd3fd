# A member is added before the cluster has decided its version, and then cannot start (docs/findings.md).
format: 1
target: etcd-server
seed: 1
nodes: 3
spares: 1
options: {pace: 0s, strict-reconfig-check: false}
calm: 8s
workload: {service: lin-kv, clients: 1, operations: [{client: c1, at: 8s, do: get, key: x}]}
faults:
  # The first leader cannot ask the others for their versions.
  - {when: leads, do: drop, from: that, message: Connect}
  - {then: true, after: 200ms, do: reconfigure, node: that, add: n4}
  - {then: true, after: 500ms, do: crash, node: that, for: forever}
recorded: {check: liveness}
