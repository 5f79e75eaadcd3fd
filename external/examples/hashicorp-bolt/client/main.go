// Client turns the simulator's requests, which are Maelstrom's, into the server's commands.
package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"time"
)

type request struct {
	Type, Key, Value, From, To string
	ID                         int `json:"msg_id"`
}

type object = map[string]any

func main() {
	var message struct {
		Dest string
		Body request
	}
	for input := json.NewDecoder(os.Stdin); input.Decode(&message) == nil; {
		go func(node string, r request) {
			reply := perform(node, r)
			reply["in_reply_to"] = r.ID
			_ = json.NewEncoder(os.Stdout).Encode(object{"body": reply})
		}(message.Dest, message.Body)
	}
}

// The error codes.
const (
	mayHaveHappened = 0
	didNotHappen    = 11
	otherValue      = 22
)

var web = http.Client{Timeout: 10 * time.Second}

func perform(node string, r request) object {
	command := object{"key": r.Key}
	switch r.Type {
	case "write":
		command["set"] = r.Value
	case "cas":
		command["set"], command["if"] = r.To, r.From
	}
	encoded, _ := json.Marshal(command) // It has only strings.
	response, err := web.Post("http://"+node+":8000/", "application/json", bytes.NewReader(encoded))
	if err != nil {
		return object{"type": "error", "code": mayHaveHappened, "text": err.Error()}
	}
	defer response.Body.Close()
	var old string
	err = json.NewDecoder(response.Body).Decode(&old)
	switch {
	case response.StatusCode == http.StatusMisdirectedRequest:
		return object{"type": "error", "code": didNotHappen, "text": "not the leader"}
	case response.StatusCode != http.StatusOK || err != nil:
		return object{"type": "error", "code": mayHaveHappened, "text": response.Status}
	case r.Type == "cas" && old != r.From:
		return object{"type": "error", "code": otherValue, "value": old}
	}
	return object{"type": r.Type + "_ok", "value": old}
}
