# n1 has logged the promotion of n4, and so needs its vote. n4 never heard of that, and has a later log: only it can be elected.
format: 1
target: raft
seed: 53338
nodes: 3
spares: 1
network: {latency: 6ms..12ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 2s, do: cas, key: y, value: "3;"}
faults:
  - {at: 1s, do: hold, from: [n1, n2], to: n3, for: 600ms}
  - {at: 1.02s, do: isolate, node: n3, for: 200ms}
  - {at: 1.3s, do: reconfigure, node: n1, learners: n4}
  - {at: 1.57s, do: isolate, node: n1}
  - {at: 2s, do: reconfigure, node: n1, add: n4}
  - {at: 1.82s, do: isolate, node: n2, for: forever}
