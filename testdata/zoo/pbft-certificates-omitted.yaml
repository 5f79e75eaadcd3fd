target: pbft
wrong: a view change leaves out the prepared certificates of executed requests
report: ByzzFuzz (OOPSLA 2023)
file: protocols/pbft/viewchange.go
find: 's.prepared != nil {'
replace: 's.prepared != nil && seq > r.executed {'
