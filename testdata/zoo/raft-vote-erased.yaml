target: raft
wrong: becoming a follower within a term clears the vote
report: ktoso/akka-raft#56
file: protocols/raft/election.go
find: 'n.role, n.leader, n.votes = Follower, None, 0'
replace: 'n.role, n.leader, n.votes, n.vote = Follower, None, 0, None'
