# A leader that has removed itself takes the one voter left for itself, and confirms reads alone (docs/findings.md).
format: 1
target: etcd
seed: 74409
nodes: 2
network: {latency: 1.2ms..12ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 300ms, do: append, key: x, value: "1;"}
    - {client: c1, at: 300ms, to: n1, do: get, key: x}
faults:
  - {when: leads, do: reconfigure, node: that, remove: leader}
recorded: {check: linearizability, fingerprint: e8e35daaf31c8dba}
