target: raft
wrong: the commit index is the commonest match index, not one that a majority holds
report: ktoso/akka-raft#42
file: protocols/raft/commit.go
find: "\treturn matches[(len(matches)-1)/2]\n"
replace: |2
  	count := func(index uint64) int { return len(slices.DeleteFunc(slices.Clone(matches), func(m uint64) bool { return m != index })) }
  	return slices.MaxFunc(matches, func(a, b uint64) int { return count(a) - count(b) })
