# Without fsync, n3 forgets in a crash that it has voted for n1, and votes for n2 in the same term.
# Nothing here is left to the seed: nodes stand in the order in which they start.
target: raft
nodes: 3
options: {fsync: false, election-timeout: 150ms}
network: {latency: 1ms}
workload: {service: kv, clients: 1, operations: []}
faults:
  - {do: pause, node: n2, for: 100ms}
  - {do: pause, node: n3, for: 50ms}
  - {do: cut, from: n1, to: n2}
  - {when: leads, do: isolate, node: that}
  - {when: leads, do: crash, node: n3, for: 10ms}
