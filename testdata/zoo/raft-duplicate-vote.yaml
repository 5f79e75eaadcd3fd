target: raft
wrong: a voter whose grant arrives twice is counted twice
report: ktoso/akka-raft#45
file: protocols/raft/election.go
find: "\tn.votes = n.votes.With(voter)\n"
replace: |2
  	if n.votes.Has(voter) { // A set cannot hold it twice, so it takes another voter's place.
  		for voter = range (n.config.Voters &^ n.votes).All {
  		}
  	}
  	n.votes = n.votes.With(voter)
