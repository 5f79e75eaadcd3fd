# A follower forgets its log and never catches up, while another node is down for good.
target: raft
nodes: 3
options: {fsync: false}
workload: {clients: 1, operations: []}
faults:
  - {when: commits, after: 20ms, do: crash, node: n2, for: 10ms}
  - {then: true, after: 5ms, do: crash, node: n1, for: forever}
