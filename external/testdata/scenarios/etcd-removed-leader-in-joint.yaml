# A leader that is no member cannot end a joint change, so its host must hand over first.
format: 1
target: etcd
seed: 1
nodes: 3
options: {auto-leave: false}
network: {latency: 2ms..4ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 1s, do: put, key: x, value: "1;"}
faults:
  - {at: 10ms, do: campaign, node: n1}
  - {at: 50ms, do: reconfigure, node: n1, learners: n1}
  - {at: 65ms, do: reconfigure, node: n1, remove: [n1, n2]}
