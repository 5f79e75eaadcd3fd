target: raft
wrong: a change starts before the last has committed, so an isolated leader can remove its peers one after another
report: RedisLabs/redisraft#17
file: protocols/raft/membership.go
find: 'if n.isChanging() || !n.hasCommittedInTerm() {'
replace: 'if !n.hasCommittedInTerm() {'
