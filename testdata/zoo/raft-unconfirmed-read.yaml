target: raft
wrong: a leader reads without confirming that it still leads
report: hashicorp/consul#54
file: protocols/raft/read.go
find: 'return p.round >= round'
replace: 'return true'
