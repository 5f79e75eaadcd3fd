target: pbft
wrong: a replica that the primary starves cannot fetch what committed, so fast reads leave a client short of replies
report: arXiv 2107.11144
file: protocols/pbft/status.go
find: 'case s.committed != nil:'
replace: 'case false:'
