# A removed leader has the longer log, so it refuses its vote, yet it may not stand (docs/findings.md).
format: 1
target: etcd
seed: 50302
nodes: 2
network: {latency: 2.4ms..24ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 100ms, do: append, key: x, value: "1;"}
faults:
  - {at: 100ms, do: reconfigure, node: n2, remove: n2}
  - {at: 280ms, do: isolate, node: n1}
recorded: {check: liveness, fingerprint: a80634ba2125510f}
