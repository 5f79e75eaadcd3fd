// Rafting is a node for the "rafting" leader-election contract, by which nodes in any language
// form one cluster. It runs package raft, unchanged, on a real clock and over HTTP.
//
//	rafting --listen 127.0.0.1:5000 --peers 127.0.0.1:5001,127.0.0.1:5002 --data node0
//
// A node's id is its ip:port. The contract is JSON:
//
//	POST /raft/request-vote    {"term":1,"candidateId":"127.0.0.1:5000"} -> {"term":1,"voteGranted":true}
//	POST /raft/append-entries  {"term":1}                                -> {"term":1,"success":true}
//	GET  /raft/state           role, currentTerm, lastHeartbeat, peers, nodeId, votedFor, votesGranted
//
// It has no log position and no leader id, so this program elects and stores no client data.
// It has no authentication either: whoever can reach a node can depose its leader.
package main
