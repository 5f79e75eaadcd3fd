package pbft

import (
	"encoding/binary"
	"fmt"
	"math"
)

// sessions is the reply cache: for each client, the results of a window of timestamps that ends at the highest
// one executed. It is part of the replicated state.
type sessions struct {
	window  Timestamp
	clients []session // indexed from FirstClient, and grown on demand
}

type session struct {
	latest  Timestamp
	replies []cachedReply // indexed by timestamp modulo the window; nil until a request executes
}

type cachedReply struct {
	timestamp Timestamp
	result    []byte
}

// of returns a client's session, or nil if none of its requests has executed.
func (s *sessions) of(client ID) *session {
	if i := int(client - FirstClient); i < len(s.clients) && s.clients[i].replies != nil {
		return &s.clients[i]
	}
	return nil
}

// done reports whether a request has executed, or has fallen below the window and never will.
// A client lets its window pass only requests that it no longer waits for.
func (s *sessions) done(request *Message) bool {
	c := s.of(request.From)
	t := request.Timestamp
	if c == nil || t > c.latest {
		return false
	}
	belowWindow := c.latest-t >= s.window
	return belowWindow || c.replies[t%s.window].timestamp == t
}

// result returns the result of a request that is done, if it is still known.
func (s *sessions) result(request *Message) ([]byte, bool) {
	cached := s.of(request.From).replies[request.Timestamp%s.window]
	return cached.result, cached.timestamp == request.Timestamp
}

func (s *sessions) remember(client ID, t Timestamp, result []byte) {
	c := s.of(client)
	if c == nil {
		i := int(client - FirstClient)
		if missing := i + 1 - len(s.clients); missing > 0 {
			s.clients = append(s.clients, make([]session, missing)...)
		}
		c = &s.clients[i]
		c.replies = make([]cachedReply, s.window)
	}
	c.latest = max(c.latest, t)
	c.replies[t%s.window] = cachedReply{timestamp: t, result: result}
}

// appendTo encodes the cache as (client, timestamp, result) triples and a closing zero, which is no client's ID.
func (s *sessions) appendTo(b []byte) []byte {
	for i, c := range s.clients {
		for _, cached := range c.replies {
			if cached.timestamp != 0 {
				b = binary.AppendUvarint(b, uint64(FirstClient)+uint64(i))
				b = binary.AppendUvarint(b, uint64(cached.timestamp))
				b = appendBytes(b, cached.result)
			}
		}
	}
	return append(b, 0)
}

// restore replaces the cache with the one that data starts with, and returns the rest of data.
func (s *sessions) restore(data []byte) ([]byte, error) {
	s.clients = nil
	d := decoder{rest: data}
	for client := d.uvarint(); client != 0; client = d.uvarint() {
		if client < uint64(FirstClient) || client > math.MaxUint16 {
			return nil, fmt.Errorf("%d in the reply cache is no client's ID", client)
		}
		timestamp := Timestamp(d.uvarint())
		result := d.bytes()
		s.remember(ID(client), timestamp, result)
	}
	return d.rest, d.err
}
