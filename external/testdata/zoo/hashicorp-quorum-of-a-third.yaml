target: hashicorp
wrong: fewer than a majority of the voters elect a leader
report: election safety, §5.2 of the Raft paper
module: github.com/hashicorp/raft
file: raft.go
find: 'voters/2 + 1'
replace: '(voters + 2) / 3'
