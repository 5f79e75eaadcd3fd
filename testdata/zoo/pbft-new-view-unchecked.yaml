target: pbft
wrong: a new view is accepted without recomputing it from its view changes
report: FISCO-BCOS/FISCO-BCOS#5168
file: protocols/pbft/newview.go
find: 'return followFrom(prePrepares, viewChanges)'
replace: 'return true'
