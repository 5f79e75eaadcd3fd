package workload

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/sim"
)

// A Request is an operation on its way to a node. A retry sends the same one again. Nobody may change it.
type Request struct {
	Client   sim.ID
	Seq      uint64 // counts the client's operations from 1
	Op       Op
	Command  []byte // for the service's Machine
	ReadOnly bool
	// Entry is Client, Seq and Command in one slice: what to propose, for a [Replica] to apply.
	Entry []byte

	driver *driver
}

// PlainType implements [kernel.Plain].
func (*Request) PlainType() string { return "Request" }

func (r *Request) String() string { return fmt.Sprintf("%s#%d %s", r.Client, r.Seq, r.Op) }

// Complete records that the operation has returned. Only a [Client] calls it; a node calls [Answer].
func (r *Request) Complete(result []byte) { r.driver.complete(r.Seq, result) }

const entryHeader = 6

func appendEntryHeader(buffer []byte, client sim.ID, seq uint64) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(buffer, uint16(client)), uint32(seq))
}

// ParseEntry takes a Request's Entry apart. It reports false for anything too short to be one.
func ParseEntry(entry []byte) (client sim.ID, seq uint64, command []byte, ok bool) {
	if len(entry) < entryHeader {
		return 0, 0, nil, false
	}
	return sim.ID(binary.BigEndian.Uint16(entry)), uint64(binary.BigEndian.Uint32(entry[2:])), entry[entryHeader:], true
}

// MessageTypes are those of the built-in client.
var MessageTypes = []string{"Request", "Reply", "Redirect"}

// A reply is a node's answer to the built-in client.
type reply struct {
	seq      uint64
	result   []byte
	redirect bool
	leader   sim.ID
}

func (r *reply) PlainType() string {
	if r.redirect {
		return "Redirect"
	}
	return "Reply"
}

func (r *reply) String() string {
	switch {
	case !r.redirect:
		return fmt.Sprintf("#%d %q", r.seq, r.result)
	case r.leader != 0:
		return fmt.Sprintf("#%d try %s", r.seq, r.leader)
	}
	return fmt.Sprintf("#%d try elsewhere", r.seq)
}

// Answer sends the built-in client the result of its request.
func Answer(env *sim.Env, client sim.ID, seq uint64, result []byte) {
	r := sim.ArenaOf[reply](env).New()
	r.seq, r.result = seq, result
	env.Send(client, r)
}

// Redirect tells the built-in client to send its request to another node: to leader, unless that is zero.
// If the target does not recognise retries, it is also a promise that this attempt will never take effect.
func Redirect(env *sim.Env, client sim.ID, seq uint64, leader sim.ID) {
	env.Send(client, &reply{seq: seq, redirect: true, leader: leader})
}

// A Call is an operation in the history. Its retries are part of it. Op.At is when it began.
type Call struct {
	Request
	Result    string
	Wanted    time.Duration // when it began or, if it asks anew for an abandoned one, when that did
	End       time.Duration // when it returned or was abandoned
	Abandoned bool          // the client went on without an answer; it may still take effect

	// Stamps order calls and returns strictly, which times do not.
	callStamp, returnStamp int64
}

// Returned reports whether the operation has a result.
func (c *Call) Returned() bool { return c.returnStamp != linear.Pending }

// Waiting reports whether the client is still waiting for the result.
func (c *Call) Waiting() bool { return !c.Returned() && !c.Abandoned }
