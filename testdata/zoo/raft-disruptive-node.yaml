target: raft
wrong: a node that cannot hear the leader, such as a removed one, keeps forcing elections on those that do
report: Cloudflare's November 2020 outage
file: protocols/raft/election.go
find: 'return n.role == Leader || n.now < n.loyalUntil'
replace: 'return n.opts.Reads == ReadByLease && (n.role == Leader || n.now < n.loyalUntil)'
