package workload

import (
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/sim"
)

// A Client is the client side of a protocol, for one that has its own. It runs at a client's address and never crashes.
type Client interface {
	sim.Node
	// Submit begins an operation. The client ends it with the request's Complete, Fail or GiveUp.
	// Only the first such call counts.
	Submit(*Request)
}

// Complete records that the operation has returned. Only a [Client] calls it; a node calls [Answer].
func (r *Request) Complete(result []byte) { r.end(Returned, string(result), "") }

// Fail records that the operation did not and will not take effect, through any attempt or any duplicate of one.
// The run fails if it does. Only a [Client] calls it; a node calls the function [Fail].
func (r *Request) Fail(reason string) { r.end(Failed, "", reason) }

// GiveUp records that the client goes on without a result. The operation may still take effect.
// Only a [Client] calls it; a node calls the function [GiveUp].
func (r *Request) GiveUp(reason string) { r.end(GivenUp, "", reason) }

func (r *Request) end(outcome Outcome, result, reason string) {
	record := *hidden.In(&r.recorder)
	record(r.Seq, outcome, result, reason)
}
