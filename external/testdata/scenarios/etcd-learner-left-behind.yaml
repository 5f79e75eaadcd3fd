# A removed node raises a learner's term, and the learner then ignores its leader for ever (docs/findings.md).
format: 1
target: etcd
seed: 1
nodes: 3
spares: 1
network: {latency: 2ms..4ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 3s, to: n4, do: put, key: x, value: "1;"}
faults:
  - {at: 1ms, do: crash, node: n1, for: 2s}
  - {at: 10ms, do: campaign, node: n2}
  - {at: 100ms, do: reconfigure, node: n2, add: n4, remove: [n1, n2], learners: n3}
recorded: {check: catch-up, fingerprint: 8db89e62292d7e13}
