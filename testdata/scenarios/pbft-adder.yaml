# Four replicas, of which the first primary is dead. A client asks for 1 + 1, the view changes, and the answer is 2.
# See each message with: simrun replay testdata/scenarios/pbft-adder.yaml --trace
format: 1
target: pbft
nodes: 4
options: {status-interval: 400%}
calm: 1ms
workload:
  service: adder
  clients: 1
  operations:
    - {client: c1, do: add, value: 1 + 1}
faults:
  - {do: crash, node: n1, for: forever}
