# The second crash finds n2 down, and ends first.
target: raft
nodes: 3
options: {reads: local}
workload:
  service: kv
  clients: 2
  operations:
    - {client: c1, at: 1s, to: n1, do: put, key: x, value: "1"}
    - {client: c2, at: 2.5s, to: n3, do: get, key: x}
faults:
  - {at: 0s, do: isolate, node: n3, for: 3s}
  - {at: 1.5s, do: crash, node: n2, for: 500ms}
  - {at: 1.6s, do: crash, node: "n1,n2", for: 100ms}
