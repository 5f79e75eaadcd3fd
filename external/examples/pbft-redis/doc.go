// Command pbft-redis runs the PBFT library on a real clock and a real network.
//
// A cluster of four replicas and a client exchange JSON messages, signed with Ed25519, through Redis pub/sub.
// The first primary is dead, so the client's request for 1 + 1 waits for a view change. The program prints every
// message, the answer, and how often each replica executed the request.
//
//	redis-server --bind 127.0.0.1 --save '' &
//	go run -C external ./examples/pbft-redis
//
// Each member is a goroutine with its own key and subscription, and shares nothing with the others but Redis.
// Keys and storage last for one run.
package main
