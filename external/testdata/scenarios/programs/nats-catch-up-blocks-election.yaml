# The replica with the longest log waits for a leader before it will stand (docs/findings.md).
format: 1
target: nats
seed: 1
nodes: 3
options: {sync-interval: always, debug: true}
network: {latency: 10ms..20ms}
calm: 60s
workload:
  service: lin-kv
  clients: 1
  operations:
    - {client: c1, at: 15s, do: put, key: x, value: "1;"}
    - {client: c1, at: 30s, to: n1, do: put, key: x, value: "2;"}
    - {client: c1, at: 50s, to: n1, do: put, key: x, value: "3;"}
    - {client: c1, at: 60s, do: get, key: x}
faults:
  - {at: 18s, do: crash, how: keep, node: n3, for: 33s}
  - {at: 33s, do: stop, node: [n1, n2], for: 1s}
  - {at: 49s, do: crash, how: keep, node: n2}
  - {at: 50s, when: logs Pausing our apply channel, do: crash, how: keep, node: n1, for: forever}
recorded: {check: liveness}
