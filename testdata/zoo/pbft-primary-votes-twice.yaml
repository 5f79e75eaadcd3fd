target: pbft
wrong: the primary's prepare counts beside its pre-prepare
report: hyperledger-archives/sawtooth-pbft#111
file: protocols/pbft/proof.go
find: 'm.Type == Prepare && m.From == r.cfg.Primary(m.View)'
replace: 'false'
