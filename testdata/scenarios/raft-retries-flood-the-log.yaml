# No fault, only reordering and impatient clients. If the leader logs every retry, and walks back one entry at a time
# after each reordered append, its log grows faster than it commits and the clients starve.
format: 1
target: raft
seed: 96756
nodes: 2
options: {fast-backtracking: false, max-entries: 2}
network: {latency: 12ms..24ms}
workload:
  service: kv
  clients: 4
  timeout: 75ms
  operations:
    - {client: c2, at: 3ms, do: append, key: x, value: "1;"}
    - {client: c3, at: 40ms, do: append, key: x, value: "2;"}
    - {client: c4, at: 80ms, do: put, key: x, value: "4;"}
    - {client: c3, at: 500ms, do: put, key: x, value: "5;"}
    - {client: c2, at: 500ms, do: put, key: x, value: "6;"}
    - {client: c3, at: 1s, do: put, key: x, value: "9;"}
    - {client: c2, at: 2s, do: append, key: x, value: "10;"}
    - {client: c4, at: 2s, do: put, key: x, value: "11;"}
    - {client: c1, at: 3s, do: put, key: x, value: "12;"}
    - {client: c1, at: 2s, do: cas, key: y, value: "13;"}
