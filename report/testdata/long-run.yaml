# The run is longer than a recording's window. Its first leaders and a crash precede that.
target: raft
nodes: 3
options: {fsync: false}
calm: 160s
workload: {clients: 6, operations: 1000000}
faults:
  - {at: 1s, do: isolate, node: leader, for: 1s}
  - {at: 150s, do: crash, node: all, for: 20ms}
