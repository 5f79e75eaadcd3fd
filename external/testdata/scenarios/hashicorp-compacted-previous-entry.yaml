# Followers refuse appends that follow an entry which they have compacted (docs/findings.md).
format: 1
target: hashicorp
seed: 22167
nodes: 3
options: {fast-path: false, pipeline: 1, snapshot-interval: 2, snapshot-trailing: 0}
network: {latency: 16ms..32ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 100ms, do: get, key: x}
    - {client: c1, at: 400ms, do: put, key: x, value: "3;"}
    - {client: c1, at: 500ms, do: append, key: x, value: "5;"}
faults:
  - {at: 500ms, do: isolate, node: n1}
  - {then: true, when: commits, on: leader, do: isolate, node: that}
recorded: {check: liveness}
