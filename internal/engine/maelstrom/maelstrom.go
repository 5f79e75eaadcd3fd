// Package maelstrom translates between a workload's operations and the JSON messages of Maelstrom's lin-kv.
package maelstrom

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/workload"
)

// A Message is one line.
type Message struct {
	From string `json:"src"`
	To   string `json:"dest"`
	Body Body   `json:"body"`
}

// A Body has the fields of every request and reply.
type Body struct {
	Type      string `json:"type"`
	ID        int    `json:"msg_id,omitempty"`
	InReplyTo int    `json:"in_reply_to,omitempty"`

	Key    json.RawMessage `json:"key,omitempty"`
	Value  json.RawMessage `json:"value,omitempty"`
	From   json.RawMessage `json:"from,omitempty"`
	To     json.RawMessage `json:"to,omitempty"`
	Member string          `json:"member,omitempty"`

	Code int    `json:"code,omitempty"`
	Text string `json:"text,omitempty"`
}

// The error codes that say more than that a request has failed.
const (
	keyDoesNotExist    = 20
	preconditionFailed = 22
)

// definite are the codes of a request that did not and will not take effect. After any other, it may have.
var definite = []int{1, 10, 11, 12, 14, keyDoesNotExist, 21, preconditionFailed, 30}

// Request returns the request for a get, a put or a cas.
func Request(op *workload.Op) Body {
	switch op.Do {
	case "get":
		return Body{Type: "read", Key: encode(op.Key)}
	case "cas":
		return Body{Type: "cas", Key: encode(op.Key), From: encode(op.Expect), To: encode(op.Value)}
	case "put":
		return Body{Type: "write", Key: encode(op.Key), Value: encode(op.Value)}
	}
	return Body{Type: op.Do, Key: encode(op.Key), Value: encode(op.Value)}
}

func encode(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // Any string can be.
	return encoded
}

// decode returns a value as a history has it. Only strings are written, so any other is kept as it came, to be blamed.
func decode(value json.RawMessage) []byte {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return value
	}
	return []byte(text)
}

// found returns the value that a failed cas met, if it says.
func (b *Body) found() string {
	if b.Value == nil || string(b.Value) == "null" {
		return workload.Mismatch
	}
	return string(decode(b.Value))
}

// Reply returns what the answer to a request means to the built-in client.
func Reply(r *workload.Request, answer *Body) (*wire.Reply, error) {
	reply, asked := &wire.Reply{Kind: wire.Answer, Seq: r.Seq}, Request(&r.Op).Type
	switch {
	case answer.Type == "error" && answer.Code == preconditionFailed && answer.found() == r.Op.Expect && asked == "cas":
		return nil, fmt.Errorf("a cas fails with the error 22, though the value that it found is the %.40q that it expected", r.Op.Expect)
	case answer.Type == "error":
		explain(reply, asked, answer)
	case answer.Type != asked+"_ok":
		return nil, fmt.Errorf("the reply to a %s has the type %.40q, and not %[1]s_ok or error", asked, answer.Type)
	case asked == "read" && answer.Value == nil:
		return nil, errors.New("read_ok has no value; for a missing key, answer with the error 20")
	case asked == "read":
		reply.Result = decode(answer.Value)
	case asked == "cas":
		reply.Result = []byte(r.Op.Expect)
	}
	return reply, nil
}

// explain fills in a reply from an error. Two of them are results: a key that is missing, and a cas that finds another value.
func explain(reply *wire.Reply, asked string, answer *Body) {
	mismatch := answer.Code == preconditionFailed && asked == "cas"
	switch {
	case answer.Code == keyDoesNotExist && asked != "write":
		return
	case mismatch:
		reply.Result = []byte(answer.found())
		return
	case slices.Contains(definite, answer.Code):
		reply.Kind = wire.Failure
	default:
		reply.Kind = wire.Doubt
	}
	reply.Reason = wire.WithReason(fmt.Sprint("error ", answer.Code), answer.Text)
}
