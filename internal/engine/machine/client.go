package machine

import (
	"encoding/json"
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/maelstrom"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A client is a machine whose program is given Maelstrom's requests on its standard input.
type client struct {
	*machine
	builtIn sim.Node
	lastID  int
	open    map[int]func(*maelstrom.Body) // what to do with the reply to each request
}

func (c *Cluster) newClient(env *sim.Env, builtIn sim.Node) clients.Relay {
	m := c.machineOf(kernel.Of(env))
	m.client = &client{machine: m, builtIn: builtIn, open: map[int]func(*maelstrom.Body){}}
	m.powerOn()
	return m.client
}

// Ask implements [clients.Relay].
func (c *client) Ask(to sim.ID, r *workload.Request) (restarted bool) {
	// A program that reads no more is stuck on a request that has been given up. It would keep a sound cluster from serving.
	restarted = len(c.open) > 0 && c.hasRead && !c.awaitsInput
	if restarted {
		c.replace()
	}
	c.request(to, maelstrom.Request(&r.Op), func(body *maelstrom.Body) {
		reply, err := maelstrom.Reply(r, body)
		if err != nil {
			c.misbehaves(err)
			return
		}
		c.builtIn.Receive(to, reply)
	})
	return restarted
}

func (c *client) replace() {
	c.node.Logf("the client is still busy with an earlier request, and is restarted")
	c.Stop()
	c.Crashed(kernel.KeepAll, c.node.Rand())
	clear(c.open)
	c.launchSoon()
}

func (c *client) request(to sim.ID, body maelstrom.Body, onReply func(*maelstrom.Body)) {
	c.lastID++
	body.ID = c.lastID
	c.open[body.ID] = onReply
	line, _ := json.Marshal(maelstrom.Message{From: c.node.Name(), To: to.String(), Body: body}) // It is plain data.
	c.put(frame.Frame{Kind: frame.Input, Data: append(line, '\n')})
}

func (c *client) takeReply(line []byte) {
	if len(line) == 0 {
		return
	}
	c.node.Logf("%s%s", trace.ReplyPrefix, line)
	var message maelstrom.Message
	err := json.Unmarshal(line, &message)
	onReply, quote := c.open[message.Body.InReplyTo], text.Clip(string(line), longestQuote)
	switch {
	case err != nil:
		c.misbehaves(fmt.Errorf("%q is no Maelstrom message (a log belongs on standard error): %w", quote, err))
	case onReply == nil:
		c.misbehaves(fmt.Errorf("in_reply_to is not the msg_id of an unanswered request, in %s", quote))
	default:
		delete(c.open, message.Body.InReplyTo)
		onReply(&message.Body)
	}
}

func (c *client) misbehaves(err error) {
	message := fmt.Sprintf("the program of %s gives a wrong reply: %v", c.node.Name(), err)
	c.node.Fail(kernel.Failure{Check: checkers.ClientProtocol, Value: message})
}
