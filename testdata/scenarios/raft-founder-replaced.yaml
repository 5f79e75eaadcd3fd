# n1 founds the cluster alone, hands it on to n2, n3 and n4, and is erased. If the empty n1 took itself for the founder,
# it would elect itself and acknowledge a write that the cluster never sees.
format: 1
target: raft
nodes: 1
spares: 3
calm: 5s
workload:
  service: kv
  clients: 2
  operations:
    - {client: c1, at: 500ms, to: n1, do: put, key: x, value: "1;"}
    - {client: c1, at: 3s, to: n1, do: put, key: x, value: "2;"}
    - {client: c2, at: 4500ms, to: n2, do: get, key: x}
faults:
  - {at: 1s, do: reconfigure, node: n1, add: [n2, n3, n4], remove: n1}
  - {at: 2s, do: replace, node: n1}
  - {at: 4s, do: reconfigure, node: leader, add: n1}
