// Client keeps each key as a subject of one stream. JetStream promises linearizability for publications alone,
// so every result waits for the acknowledgement of one.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

type request struct {
	Type, Key, Value, From, To string
	ID                         int `json:"msg_id"`
}

type object = map[string]any

var config = jetstream.StreamConfig{Name: "KV", Subjects: []string{"key.*", "confirm"}, Replicas: 3, Duplicates: time.Hour}

func main() {
	var message struct {
		Dest string
		Body request
	}
	for input := json.NewDecoder(os.Stdin); input.Decode(&message) == nil; {
		go func(node string, r request) {
			reply, err := perform(context.Background(), node, r)
			if err != nil {
				reply["type"], reply["text"] = "error", err.Error()
			}
			reply["in_reply_to"] = r.ID
			_ = json.NewEncoder(os.Stdout).Encode(object{"body": reply})
		}(message.Dest, message.Body)
	}
}

// perform has a connection of its own that is never renewed, and no retries, so nothing is sent twice.
func perform(ctx context.Context, node string, r request) (object, error) {
	conn, err := nats.Connect(node, nats.NoReconnect())
	if err != nil {
		return object{"code": 11}, err
	}
	defer conn.Close()
	js, _ := jetstream.New(conn) // Only an option can be wrong.
	stream, err := js.Stream(ctx, "KV")
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, config)
	}
	if err != nil {
		return object{"code": 11}, err
	}
	key, once := "key."+r.Key, jetstream.WithRetryAttempts(0)
	if r.Type == "write" {
		_, err = js.Publish(ctx, key, []byte(r.Value), once, jetstream.WithMsgID(nats.NewInbox())) // Two leaders may each get a copy.
		return object{"type": "write_ok"}, err
	}
	last, err := stream.GetLastMsgForSubject(ctx, key)
	reply, subject, data := object{"type": "error", "code": 20}, "confirm", ""
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		last = new(jetstream.RawStreamMsg)
	case err != nil:
		return object{"code": 11}, err
	case r.Type == "read":
		reply = object{"type": "read_ok", "value": string(last.Data)}
	case r.From != string(last.Data):
		reply = object{"type": "error", "code": 22, "value": string(last.Data)}
	default:
		reply, subject, data = object{"type": "cas_ok"}, key, r.To
	}
	// The get may be stale. This publication is accepted only if it is not; a refusal does not pass through the log, and is no result.
	_, err = js.Publish(ctx, subject, []byte(data), once, jetstream.WithExpectLastSequenceForSubject(last.Sequence, key))
	if err != nil {
		return object{"code": 0}, err
	}
	return reply, nil
}
