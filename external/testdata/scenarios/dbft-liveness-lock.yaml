# Two validators sign in view 0 while two move to view 1 (docs/findings.md).
format: 1
target: dbft
seed: 46153
nodes: 4
network: {latency: 600us..6ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 400ms, do: append, key: x, value: "3;"}
faults:
  - {do: delay, from: n4, to: n2, message: PrepareRequest, by: 200ms}
  - {do: delay, from: n4, to: n3, by: 300ms}
recorded: {check: liveness}
