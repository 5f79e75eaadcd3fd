target: pbft
wrong: a new primary does not advance its counter past the sequences that it carries over
report: ByzzFuzz (OOPSLA 2023)
file: protocols/pbft/newview.go
find: 'r.assigned = r.floor'
replace: 'r.assigned = start.Seq'
