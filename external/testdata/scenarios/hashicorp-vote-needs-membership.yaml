# A voter refuses a candidate that its own stale configuration lacks (docs/findings.md).
format: 1
target: hashicorp
seed: 24700
nodes: 3
spares: 1
network: {latency: 40us..2ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 340ms, do: get, key: x}
    - {client: c1, at: 400ms, do: append, key: y, value: "3;"}
faults:
  - {do: drop, from: n3, to: leader}
  - {when: read served, do: reconfigure, node: that, add: outsider}
  - {then: true, do: reconfigure, node: that, learners: n2}
  - {at: 400ms, do: isolate, node: leader, for: forever}
recorded: {check: liveness}
