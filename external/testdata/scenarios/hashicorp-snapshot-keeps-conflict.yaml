# A follower keeps a conflicting entry after a snapshot, and never catches up (docs/findings.md).
format: 1
target: hashicorp
seed: 45734
nodes: 3
options: {snapshot-interval: 5, snapshot-trailing: 1}
network: {latency: 1.6ms..16ms}
workload:
  service: kv
  clients: 1
  timeout: 100ms
  operations:
    - {client: c1, at: 20ms, do: get, key: x}
    - {client: c1, at: 800ms, do: append, key: x, value: "11;"}
faults:
  - {at: 300ms, do: isolate, node: n1}
recorded: {check: catch-up}
