target: pbft
wrong: a new view starts from the first view change's checkpoint, not the highest
report: hyperledger-archives/fabric#1111
file: protocols/pbft/newview.go
find: 'return start, batches'
replace: 'return viewChanges[0].Stable, batches'
