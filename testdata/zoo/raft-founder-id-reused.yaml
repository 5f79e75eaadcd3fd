target: raft
wrong: every empty server starts with the founding configuration, so one that takes over a founder's ID stands in its place
report: quorumsim's own Raft
file: targets/raft/node.go
find: 'if k.founders.Has(env.ID()) {'
replace: 'if true {'
