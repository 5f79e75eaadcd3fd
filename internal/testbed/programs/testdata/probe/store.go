//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"
)

// A store on n1, and a client for it that serves one request at a time.

var _ = add(map[string]func(){"store": store, "client": client, "babble": babble})

type message struct {
	Body body `json:"body"`
}

type body struct {
	Type      string `json:"type"`
	ID        int    `json:"msg_id,omitempty"`
	InReplyTo int    `json:"in_reply_to,omitempty"`
	Key       string `json:"key,omitempty"`
	Value     string `json:"value,omitempty"`
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
	Code      int    `json:"code,omitempty"`
}

func store() {
	if len(os.Args) > 2 {
		go churn()
	}
	syncFolder() // A killed process may have left a name that is not durable.
	var one sync.Mutex
	check(http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request body
		if json.NewDecoder(r.Body).Decode(&request) == nil {
			one.Lock()
			defer one.Unlock()
			_ = json.NewEncoder(w).Encode(execute(request))
		}
	})))
}

func execute(request body) body {
	old, err := os.ReadFile(request.Key)
	switch {
	case request.Type == "write":
		replace(request.Key, request.Value)
	case err != nil:
		return body{Type: "error", Code: 20}
	case request.Type == "read":
		return body{Type: "read_ok", Value: string(old)}
	case request.From != string(old):
		return body{Type: "error", Code: 22, Value: string(old)}
	default:
		replace(request.Key, request.To)
	}
	return body{Type: request.Type + "_ok"}
}

func replace(name, text string) {
	f := must(os.CreateTemp("", "draft"))
	defer f.Close()
	must(f.WriteString(text))
	check(f.Sync())
	check(os.Rename(f.Name(), name))
	syncFolder()
}

// churn makes garbage in several goroutines, and writes down all that could differ between two runs.
func churn() {
	notes, pool := create("notes"), sync.Pool{New: func() any { return new(int) }}
	for range 3 {
		go func() {
			for range 8 {
				time.Sleep(100 * time.Millisecond)
				kept := map[*int][]byte{}
				for range 100 {
					kept[new(rand.Int())] = make([]byte, 50_000)
				}
				uses := pool.Get().(*int)
				*uses++
				for key := range kept {
					fmt.Fprintf(notes, "%p %d %d\n", key, *key, *uses)
				}
				pool.Put(uses)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			fmt.Fprintln(notes, memory.NumGC, memory.Mallocs, memory.HeapAlloc)
			logf("%d collections", memory.NumGC)
		}()
	}
}

// client has no time-out.
func client() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request message
		check(json.Unmarshal(lines.Bytes(), &request))
		reply := ask(request.Body)
		reply.InReplyTo = request.Body.ID
		check(json.NewEncoder(os.Stdout).Encode(message{reply}))
	}
}

func ask(request body) (reply body) {
	response, err := http.Post("http://n1", "", bytes.NewReader(must(json.Marshal(request))))
	if err != nil {
		see("cannot post")(err)
		return body{Type: "error"}
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || json.Unmarshal(answer, &reply) != nil {
		return body{Type: "error"}
	}
	return reply
}

// babble answers the first request with its argument.
func babble() {
	must(bufio.NewReader(os.Stdin).ReadString('\n'))
	fmt.Println(os.Args[2])
	idle()
}
