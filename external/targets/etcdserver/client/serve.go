package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
)

type request struct {
	Type, Key, Value, From, To, Member string
	ID                                 int `json:"msg_id"`
}

type reply map[string]any

const patience = 5 * time.Second

// serve answers each request on standard input, through the client of the node that it names.
func serve(clientOf func(node string) *etcd.Client, perform func(context.Context, *etcd.Client, request) (reply, error)) {
	input, output := json.NewDecoder(os.Stdin), log.New(os.Stdout, "", 0)
	for {
		var message struct {
			Dest string
			Body request
		}
		if err := input.Decode(&message); err != nil {
			log.Fatal(err)
		}
		client := clientOf(message.Dest)
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			defer cancel()
			answer, err := perform(ctx, client, message.Body)
			if err != nil {
				answer = reply{"type": "error", "code": 0, "text": err.Error()} // It may have happened.
			}
			answer["in_reply_to"] = message.Body.ID
			line, _ := json.Marshal(reply{"body": answer}) // It is plain data.
			output.Printf("%s", line)
		}()
	}
}

// access performs a read, a write or a cas.
func access(ctx context.Context, c *etcd.Client, r request) (reply, error) {
	switch r.Type {
	case "write":
		_, err := c.Put(ctx, r.Key, r.Value)
		return reply{"type": "write_ok"}, err
	case "cas":
		matches := etcd.Compare(etcd.Value(r.Key), "=", r.From)
		txn, err := c.Txn(ctx).If(matches).Then(etcd.OpPut(r.Key, r.To)).Else(etcd.OpGet(r.Key)).Commit()
		if err != nil || txn.Succeeded {
			return reply{"type": "cas_ok"}, err
		}
		return withValue(reply{"type": "error", "code": 22}, (*etcd.GetResponse)(txn.Responses[0].GetResponseRange())), nil
	}
	got, err := c.Get(ctx, r.Key)
	if err != nil {
		return nil, err
	}
	return withValue(reply{"type": "read_ok"}, got), nil
}

// withValue adds the value that a get has found, or else says that there is no such key.
func withValue(answer reply, got *etcd.GetResponse) reply {
	if len(got.Kvs) == 0 {
		return reply{"type": "error", "code": 20}
	}
	answer["value"] = string(got.Kvs[0].Value)
	return answer
}
