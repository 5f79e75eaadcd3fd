# Figure 8 of the Raft paper, on three nodes. It fails once testdata/zoo/raft-figure-8.yaml is planted.
# Nothing here is left to the seed: n1 and n2 take turns to lead, and n3 only votes.
target: raft
nodes: 3
options: {election-timeout: 150ms, max-entries: 1, max-inflight: 1}
network: {latency: 1ms}
workload: {service: kv, clients: 1, operations: []}
faults:
  - {do: pause, node: n2, for: 50ms}
  - {do: drift, node: n3, rate: -90%}
  - {when: leads, on: n1, do: isolate, node: n1, for: 400ms}
  - {when: leads, on: n2, do: isolate, node: n2, for: 1s}
  - {when: commits, on: n1, do: isolate, node: n1}
