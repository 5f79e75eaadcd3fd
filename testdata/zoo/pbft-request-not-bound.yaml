target: pbft
wrong: a pre-prepare's requests are not checked against its digest
report: ByzzFuzz (OOPSLA 2023)
file: protocols/pbft/proof.go
find: 'return r.bound(m)'
replace: 'return true'
