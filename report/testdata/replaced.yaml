# An operator removes and erases n3. The empty n3 then answers a read, which is unsafe only because reads are local.
target: raft
nodes: 3
options: {reads: local}
workload:
  service: kv
  clients: 2
  operations:
    - {client: c1, at: 500ms, to: n1, do: put, key: x, value: "1"}
    - {client: c2, at: 3s, to: n3, do: get, key: x}
faults:
  - {at: 1s, do: reconfigure, node: leader, remove: n3}
  - {at: 2s, do: replace, node: n3}
