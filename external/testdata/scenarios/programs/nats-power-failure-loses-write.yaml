# By default, JetStream acknowledges a write that no disk has yet (docs/findings.md).
format: 1
target: nats
seed: 1
nodes: 3
calm: 20s
workload:
  service: lin-kv
  clients: 1
  operations:
    - {client: c1, at: 15s, do: put, key: x, value: "1;"}
    - {client: c1, at: 35s, do: get, key: x}
faults:
  - {at: 18s, do: crash, node: all}
recorded: {check: linearizability}
