target: raft
wrong: a vote from an earlier term is counted
report: ktoso/akka-raft#46
file: protocols/raft/node.go
find: 'case m.Term < n.term:'
replace: 'case m.Term < n.term && m.Kind != VoteReply:'
