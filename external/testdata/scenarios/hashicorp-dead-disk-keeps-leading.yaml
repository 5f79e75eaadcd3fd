# A leader whose disk hangs goes on sending heartbeats (docs/findings.md).
format: 1
target: hashicorp
seed: 69209
nodes: 3
network: {latency: 1.6ms..16ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 200ms, do: append, key: x, value: "2;"}
faults:
  - {at: 230ms, when: syncs, do: dead-disk, node: n1, for: forever}
recorded: {check: liveness}
