# A deposed leader stamps a write with its successor's term, and the logs diverge (docs/findings.md).
format: 1
target: hashicorp
seed: 49041
nodes: 3
network: {latency: 1.6ms..16ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 740ms, do: put, key: x, value: "2;"}
faults:
  - {at: 600ms, do: hold, message: AppendEntries}
  - {at: 690ms, do: jump, node: [n2, n3], by: 500ms}
recorded: {check: agreement}
