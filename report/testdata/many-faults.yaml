# Thirteen faults are in force at once, which is more than the page has rows for.
target: raft
nodes: 5
calm: 3s
workload: {clients: 1, operations: 20}
faults:
  - {at: 300ms, do: isolate, node: n1, for: 2s}
  - {at: 350ms, do: pause, node: n2, for: 1500ms}
  - {at: 400ms, do: slow-disk, node: n3, by: 2ms, for: 2s}
  - {at: 450ms, do: drift, node: n4, rate: 5%, for: 1s}
  - {at: 500ms, do: one-way, from: n1, to: n5, for: 1700ms}
  - {at: 550ms, do: delay, to: n3, by: 3ms, for: 1400ms}
  - {at: 600ms, do: jump, node: n5, by: 5ms}
  - {at: 650ms, do: duplicate, from: n4, for: 1s}
  - {at: 700ms, do: cut, from: n2, to: n3, for: 1200ms}
  - {at: 750ms, do: drop, from: n1, for: 900ms}
  - {at: 800ms, do: hold, to: n1, for: 900ms}
  - {at: 850ms, do: crash, node: n1, for: 500ms}
  - {at: 900ms, do: slow-disk, node: n5, by: 1ms, for: 600ms}
  - {at: 1s, do: cut, from: n2, to: n4, for: 200ms}
  - {at: 2100ms, do: crash, node: n4, for: 100ms}
