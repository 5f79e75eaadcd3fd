target: pbft
wrong: the quorum is 2f+1 even when n is not 3f+1
report: celo-org/celo-blockchain#253
file: protocols/pbft/config.go
find: '(c.Replicas + c.Faults() + 2) / 2'
replace: '2*c.Faults() + 1'
