target: pbft
wrong: requests execute as they commit, not in sequence
report: pbft-java
shallow: true
file: protocols/pbft/ordering.go
find: 'r.setCommitted(s, proof)'
replace: 'r.setCommitted(s, proof); r.execute(proof.Attached[0])'
