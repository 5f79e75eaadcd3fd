# A sole voter loses its commit index in a crash, and confirms a read before it commits again (docs/findings.md).
format: 1
target: etcd
seed: 95290
nodes: 1
network: {latency: 12ms..24ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 100ms, do: cas, key: x, value: "1;"}
    - {client: c1, at: 100ms, do: get, key: x}
faults:
  - {when: syncs, after: 9ms, do: crash, node: that}
recorded: {check: linearizability, fingerprint: 9ce8ef0edc79603a}
