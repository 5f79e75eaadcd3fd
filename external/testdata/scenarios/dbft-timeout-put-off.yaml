# Commits for another block keep putting off a validator's time-out (docs/findings.md).
format: 1
target: dbft
seed: 38701
nodes: 7
byzantine: [n1, n2]
network: {latency: 120us..6ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 2s, do: cas, key: x, expect: "3;", value: "4;"}
faults:
  - {do: twin, node: n1, side: n7}
recorded: {check: liveness}
