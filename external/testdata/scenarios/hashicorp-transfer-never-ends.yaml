# A retried transfer stays in progress, and the leader refuses every write (docs/findings.md).
format: 1
target: hashicorp
seed: 38572
nodes: 2
network: {latency: 120us..6ms}
calm: 400ms
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 400ms, do: cas, key: x, value: "1;"}
faults:
  - {when: leads, do: isolate, node: that}
  - {then: true, do: transfer, node: leader, to: follower}
recorded: {check: liveness}
