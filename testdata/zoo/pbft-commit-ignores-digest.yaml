target: pbft
wrong: commits count whatever their digest
report: pbft-java
file: protocols/pbft/log.go
find: 'vote.Digest.equal(&subject.Digest)'
replace: '(vote.Type == Commit || vote.Digest.equal(&subject.Digest))'
