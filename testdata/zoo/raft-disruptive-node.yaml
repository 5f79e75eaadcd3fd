target: raft
wrong: a node that cannot hear the leader keeps forcing elections, because others that hear it do not hold back
report: Cloudflare's November 2020 outage
file: protocols/raft/election.go
find: 'return n.role == Leader || n.now < n.loyalUntil'
replace: 'return n.opts.Reads == ReadByLease && (n.role == Leader || n.now < n.loyalUntil)'
