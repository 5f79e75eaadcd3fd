# One bit flips on one server, which then becomes leader (docs/findings.md).
format: 1
target: nats
seed: 1
nodes: 3
options: {sync-interval: always}
calm: 75s
workload:
  service: lin-kv
  clients: 1
  operations:
    # The key is long, so that the bit is likely to be in the message's subject.
    - {client: c1, at: 15s, do: put, key: &key xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, value: "1;"}
    - {client: c1, at: 70s, to: n1, do: get, key: *key}
faults:
  - {at: 20s, do: stop, node: n1, for: 2s}
  - {at: 30s, do: corrupt, node: n1, path: 'jetstream/$G/streams/KV/msgs/*.blk', for: 2s}
  # n2 misses an election, and so only n1 can follow n3.
  - {at: 35s, do: isolate, node: n2, for: 15s}
  - {at: 36s, do: stop, node: n3, for: 1s}
  - {at: 49s, do: crash, how: keep, node: n3}
recorded: {check: linearizability}
