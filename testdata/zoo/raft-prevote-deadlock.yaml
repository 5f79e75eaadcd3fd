target: raft
wrong: under pre-vote, requests from an earlier term are dropped in silence
report: etcd-io/etcd#8243
file: protocols/raft/node.go
find: "\t\tn.answerStale(m)\n"
replace: |2
  		if !n.opts.PreVote {
  			n.answerStale(m)
  		}
