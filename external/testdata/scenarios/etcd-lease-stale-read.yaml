# An isolated leader answers by lease after its successor has committed a write, with no clock drift (docs/findings.md).
format: 1
target: etcd
seed: 196
nodes: 3
options: {check-quorum: true, reads: lease}
network: {latency: 150us..1.5ms}
workload:
  service: kv
  clients: 2
  operations:
    - {client: c1, at: 360ms, to: n3, do: append, key: x, value: "4;"}
    - {client: c2, at: 400ms, to: n1, do: get, key: x}
faults:
  - {when: syncs, after: 2ms, do: isolate, node: that}
recorded: {check: linearizability, fingerprint: ae4fd8eac790d9ca}
