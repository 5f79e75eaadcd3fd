target: pbft
wrong: votes are counted per message, not per sender
report: PegaSysEng/pantheon#827
file: protocols/pbft/log.go
find: 'old := t.votes[vote.From]; old != nil {'
replace: 'old := t.votes[vote.From]; old != nil && old.View != vote.View {'
