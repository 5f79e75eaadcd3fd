target: pbft
wrong: state transfer leaves out the reply cache, so a request that a new view orders again is delivered again
report: hyperledger-labs/SmartBFT#484
shallow: true
file: protocols/pbft/transfer.go
find: 'r.restore(m)'
replace: 'own := r.sessions; r.restore(m); r.sessions = own'
