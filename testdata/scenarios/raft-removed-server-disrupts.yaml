# n3 is removed while the new voter n4 is far behind, and still counts n3 as a voter. If n4 lets n3 raise its term,
# each leader is deposed before it has found the end of n4's log, and n4 never catches up.
format: 1
target: raft
seed: 59596
nodes: 3
spares: 1
options: {fast-backtracking: false, reads: log}
network: {latency: 480us..24ms}
workload:
  service: kv
  clients: 3
  operations:
    - {client: c2, at: 40ms, do: get, key: x}
    - {client: c1, at: 130ms, do: get, key: x}
    - {client: c3, at: 200ms, do: cas, key: x, value: "3;"}
    - {client: c2, at: 500ms, do: put, key: x, value: "4;"}
faults:
  - {at: 400ms, when: commits, after: 3ms, do: reconfigure, node: that, remove: follower}
  - {at: 350ms, when: receives AppendEntries, do: drop, message: AppendEntries, nth: 3, for: 800ms}
  - {when: receives AppendEntries, after: 50ms, do: reconfigure, node: leader, add: outsider}
