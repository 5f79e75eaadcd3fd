target: pbft
wrong: a new view takes the certificate of the lowest view, not the highest
report: pbft-java
file: protocols/pbft/newview.go
find: 'proof.View > batches[i].View'
replace: 'proof.View < batches[i].View'
