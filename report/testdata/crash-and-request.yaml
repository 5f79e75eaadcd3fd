# Two faults on one trigger. The crash falls inside a handler, so the trace shows it after the second.
target: raft
nodes: 3
options: {fsync: false}
workload: {clients: 1, operations: 20}
faults:
  - {when: commits, nth: 3, do: crash, node: that, for: 20ms}
  - {then: true, do: request, node: that}
  - {at: 400ms, do: crash, node: all, for: 20ms}
