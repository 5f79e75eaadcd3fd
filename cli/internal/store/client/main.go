// Command client turns the simulator's requests, which are Maelstrom's, into calls to the server. Each is a line of JSON.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"
)

type request struct {
	Src, Dest string // Dest is the node to ask
	Body      struct {
		Type                 string // read, write or cas
		ID                   int    `json:"msg_id"`
		Key, Value, From, To json.RawMessage
	}
}

type body = map[string]any

func main() {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var r request
		if in.Decode(&r) != nil {
			return
		}
		reply := call(r)
		reply["in_reply_to"] = r.Body.ID
		if out.Encode(body{"src": r.Dest, "dest": r.Src, "body": reply}) != nil {
			return
		}
	}
}

func failure(code int) body { return body{"type": "error", "code": code} }

func call(r request) body {
	method, query, value := http.MethodPut, url.Values{"key": {string(r.Body.Key)}}, r.Body.Value
	switch r.Body.Type {
	case "read":
		method = http.MethodGet
	case "cas":
		query.Set("from", string(r.Body.From))
		value = r.Body.To
	}
	call, _ := http.NewRequest(method, "http://"+r.Dest+":8080/?"+query.Encode(), bytes.NewReader(value)) // The URL is valid.
	response, err := (&http.Client{Timeout: time.Second}).Do(call)
	if op := new(net.OpError); errors.As(err, &op) && op.Op == "dial" {
		return failure(11) // It certainly did not happen.
	}
	if err != nil {
		return failure(0) // It may have happened, and may yet.
	}
	defer response.Body.Close()
	switch value, err := io.ReadAll(response.Body); {
	case response.StatusCode == http.StatusNotFound:
		return failure(20) // There is no such key.
	case response.StatusCode == http.StatusPreconditionFailed:
		return failure(22) // The value was not From.
	case response.StatusCode != http.StatusOK || err != nil:
		return failure(0)
	case method == http.MethodGet:
		return body{"type": "read_ok", "value": json.RawMessage(value)}
	}
	return body{"type": r.Body.Type + "_ok"}
}
