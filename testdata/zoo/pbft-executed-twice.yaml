target: pbft
wrong: a retried request that is ordered again is executed again
report: pbft-java's own demo log
file: protocols/pbft/execution.go
find: 'if r.sessions.done(request) {'
replace: 'if false {'
