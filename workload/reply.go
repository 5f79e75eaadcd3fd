package workload

import (
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
)

// Answer sends the built-in client the result of its request.
func Answer(env *sim.Env, client sim.ID, seq uint64, result []byte) {
	reply(env, client, wire.Reply{Kind: wire.Answer, Seq: seq, Result: result})
}

// Redirect tells the built-in client to send its request to another node: to leader, unless that is zero.
// If the target does not recognise retries, it is also a promise that this attempt will never take effect.
func Redirect(env *sim.Env, client sim.ID, seq uint64, leader sim.ID) {
	reply(env, client, wire.Reply{Kind: wire.Redirect, Seq: seq, Leader: leader})
}

// Fail tells the built-in client that the copy of its request which this node received did not and will not take effect.
// That ends the operation: as [Failed] if there is no other copy that might, and otherwise as [GivenUp].
//
// It is for trouble in the cluster. If the service itself says no, as to a cas that finds another value, use [Answer].
func Fail(env *sim.Env, client sim.ID, seq uint64, reason string) {
	reply(env, client, wire.Reply{Kind: wire.Failure, Seq: seq, Reason: reason})
}

// GiveUp tells the built-in client that it will get no result, though its request may still take effect.
// That ends the operation as [GivenUp].
func GiveUp(env *sim.Env, client sim.ID, seq uint64, reason string) {
	reply(env, client, wire.Reply{Kind: wire.Doubt, Seq: seq, Reason: reason})
}

func reply(env *sim.Env, client sim.ID, contents wire.Reply) {
	message := sim.ArenaOf[wire.Reply](env).New()
	*message = contents
	env.Send(client, message)
}
