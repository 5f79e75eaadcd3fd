# A leader that removed itself alone holds the change, and does not stand again (docs/findings.md).
format: 1
target: hashicorp
seed: 1973
nodes: 1
spares: 1
network: {latency: 3.2ms..32ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 100ms, do: cas, key: x, value: "1;"}
faults:
  - {at: 70ms, do: jump, node: n1, by: 300ms}
  - {do: isolate, node: n1}
  - {at: 70ms, do: reconfigure, node: n1, add: n2}
  - {at: 100ms, do: reconfigure, node: n1, remove: n1}
recorded: {check: liveness}
