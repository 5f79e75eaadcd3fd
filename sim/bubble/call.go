package bubble

import (
	"errors"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// ErrTimeout is the error of a call that got no reply in time. It may still have been handled.
var ErrTimeout = errors.New("no reply in time")

type envelope struct {
	call uint64
	body any
}

type (
	request  envelope
	response envelope
)

// Call sends a message to the [Handler] of another host and waits for its reply.
// The network may lose or duplicate either. The target must declare its messages through [Messages].
func (h *Host) Call(to sim.ID, message any, timeout time.Duration) (reply any, err error) {
	h.lastCall++
	call, waiter := h.lastCall, make(chan any, 1)
	h.calls[call] = waiter
	h.Send(to, &request{call, message})
	select {
	case reply := <-waiter:
		return reply, nil
	case <-time.After(timeout):
		delete(h.calls, call)
		return nil, ErrTimeout
	}
}

// Messages returns m for a target that uses [Host.Call]: its functions see what was passed
// to Call and what the handler returned, without the number that matches the two.
func Messages(own sim.Messages) sim.Messages {
	m := kernel.Messages(own)
	outer := sim.Messages{
		Type:     func(message any) string { return m.TypeOf(open(message)) },
		Describe: func(message any) string { return m.Text(open(message)) },
		Contents: func(message any) sim.Contents { return m.ContentsOf(open(message)) },
	}
	if m.Clone != nil {
		outer.Clone = func(message any) any { return refill(message, m.Copy(open(message))) }
	}
	if m.Digest != nil {
		outer.Digest = func(message any) uint64 { return m.Digest(open(message)) }
	}
	if m.Recode != nil {
		outer.Recode = func(message any) (any, error) {
			body, err := m.Recoded(open(message))
			return refill(message, body), err
		}
	}
	return outer
}

func open(message any) any {
	switch m := message.(type) {
	case *request:
		return m.body
	case *response:
		return m.body
	}
	return message
}

// refill returns a message like the given one, with another body.
func refill(message, body any) any {
	switch m := message.(type) {
	case *request:
		return &request{m.call, body}
	case *response:
		return &response{m.call, body}
	}
	return body
}
