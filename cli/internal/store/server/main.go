// Command server is a key-value store over HTTP. It is an ordinary program, and knows nothing of the simulator.
//
//	GET /?key=K           200 with the value, or 404
//	PUT /?key=K           sets the value to the body
//	PUT /?key=K&from=OLD  does so only if the value is OLD; otherwise 404 or 412
package main

import (
	"flag"
	"io"
	"log"
	"net/http"
	"sync"
)

type store struct {
	mu     sync.Mutex
	values map[string]string
	wal    *wal
}

func main() {
	address := flag.String("listen", ":8080", "the address to serve on")
	durable := flag.Bool("sync", true, "sync the log before answering a write")
	flag.Parse()

	w, values, err := openWAL("store.wal", *durable)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("recovered %d keys", len(values))
	s := &store{values: values, wal: w}
	http.HandleFunc("GET /", s.get)
	http.HandleFunc("PUT /", s.put)
	log.Fatal(http.ListenAndServe(*address, nil))
}

func (s *store) get(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	value, found := s.values[r.URL.Query().Get("key")]
	s.mu.Unlock()
	if !found {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	_, _ = io.WriteString(w, value) // If the client has gone, there is nobody to tell.
}

func (s *store) put(w http.ResponseWriter, r *http.Request) {
	value, err := io.ReadAll(r.Body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	query := r.URL.Query()
	key := query.Get("key")

	s.mu.Lock()
	defer s.mu.Unlock()
	switch old, found := s.values[key]; {
	case query.Has("from") && !found:
		w.WriteHeader(http.StatusNotFound)
	case query.Has("from") && old != query.Get("from"):
		w.WriteHeader(http.StatusPreconditionFailed)
	default:
		if err := s.wal.append(key, string(value)); err != nil {
			log.Fatal(err) // Nobody knows what the log now holds, and only a new start can settle that.
		}
		s.values[key] = string(value)
	}
}
