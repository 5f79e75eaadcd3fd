target: pbft
wrong: a view change is sent only once
report: hyperledger-archives/fabric#1917
file: protocols/pbft/status.go
find: '!r.active() && r.view > peer.View'
replace: 'false'
