# A node that comes and goes for ever may depose each leader: without pre-vote, stability is not promised then.
format: 1
target: raft
nodes: 3
options: {check-quorum: true, pre-vote: false}
calm: 2s
faults:
  - {at: 500ms, do: flap, side: n3, every: 300ms, for: forever}
