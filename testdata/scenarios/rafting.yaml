# The timing of examples/rafting: a heartbeat every 3 s, and an election after 5 to 7.5 s without one.
# Answers take at most the 0.5 s for which a node waits. The leader is killed, and later its successor is cut off.
format: 1
target: raft
nodes: 3
options: {election-timeout: 5s..7.5s, heartbeat: 3s, pre-vote: false}
network: {latency: 1ms..250ms}
calm: 60s
workload: {service: kv, clients: 1, think: 2s..5s}
faults:
  - {at: 15s, do: crash, node: leader, for: 15s}
  - {at: 40s, do: isolate, node: leader, for: 15s}
