# Two Byzantine replicas of four are one too many: the primary tells n3 and n4 different things, and both commit.
target: pbft
nodes: 4
byzantine: [n1, n2]
network: {latency: 1ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 40ms, do: put, key: x, value: "1"}
faults:
  - {do: lie, how: split, node: n1, to: n4}
