# A deposed leader stamps a write with its successor's term, and the logs diverge (docs/findings.md).
format: 1
target: hashicorp
seed: 15533
nodes: 3
options: {pipeline: 1, pre-vote: false, rpc-timeout: 2s}
network: {latency: 640us..32ms}
workload:
  service: kv
  clients: 1
  operations:
    - {client: c1, at: 1.1s, to: n3, do: put, key: x, value: "6;"}
faults:
  - {at: 800ms, do: hold, message: AppendEntries}
  - {do: drop, from: n1, to: n2, message: AppendEntries, nth: 2}
  - {do: drop, from: n2, to: n1, message: HeartbeatResponse}
  - {do: drop, from: n3, to: n1, message: HeartbeatResponse, nth: 3}
  - {do: drop, from: n1, to: n3, message: Heartbeat, nth: 5}
  - {do: drop, to: n3, message: AppendEntries}
recorded: {check: agreement}
