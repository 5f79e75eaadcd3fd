# n3 loses its term in a crash, hears of no other, and answers a read.
target: raft
nodes: 3
options: {reads: local, fsync: false}
workload:
  service: kv
  clients: 2
  operations:
    - {client: c1, at: 1s, to: n1, do: put, key: x, value: "1"}
    - {client: c2, at: 1.6s, to: n3, do: get, key: x}
faults:
  - {at: 1.5s, do: isolate, node: n3, for: 1s}
  - {at: 1.5s, do: crash, node: n3, for: 50ms}
