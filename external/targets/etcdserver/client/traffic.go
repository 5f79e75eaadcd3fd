package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	etcd "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/connectivity"
)

// traffic is the requests that the first client makes of its own accord. They change only keys of their own,
// and nothing here looks at an answer: the audit does.
type traffic struct {
	*cluster
	dice
	menu   []kind
	values int64
	lease  etcd.LeaseID // the last that was asked for
}

// A kind draws a request, and returns how to send it.
type kind func(*traffic) send

type send func(context.Context, *etcd.Client) error

// kinds are drawn by these weights, each of which a run multiplies by one of emphases.
var kinds = []struct {
	draw   kind
	weight int
}{
	{(*traffic).put, 4},
	{(*traffic).delete, 3},
	{(*traffic).txn, 4},
	{(*traffic).get, 3},
	{(*traffic).compact, 2},
	{(*traffic).defragment, 1},
	{(*traffic).renewLease, 1},
	{(*traffic).survey, 1},
	{(*traffic).glance, 2},
}

var emphases = []int{0, 1, 1, 1, 3}

const (
	ownPrefix    = "own/"
	ownKeys      = 3
	padding      = "."
	longestBurst = 6
	// A large value spans sectors of the log and pages of the database.
	largeValue = 5000
)

func newTraffic(c *cluster) *traffic {
	t := &traffic{cluster: c, dice: newDice(), menu: []kind{(*traffic).put}}
	for _, k := range kinds {
		for range k.weight * pick(t.dice, emphases...) {
			t.menu = append(t.menu, k.draw)
		}
	}
	return t
}

// run sends requests in bursts, so that they meet inside the members. It waits for no answer.
func (t *traffic) run() {
	for _, node := range t.Nodes {
		go t.keepWatching(node, newDice())
	}
	for {
		time.Sleep(t.upTo(2 * t.Pace))
		spread := pick(t.dice, 0, t.Pace/100, t.Pace/5)
		for range 1 + t.IntN(longestBurst) {
			go t.sendTo(t.anyNode(), pick(t.dice, t.menu...)(t))
			time.Sleep(t.upTo(spread))
		}
	}
}

func (t *traffic) sendTo(node string, request send) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = request(ctx, t.clientOf(node)) // The audit has seen the error.
}

func (c *cluster) connected() (nodes []string) {
	for _, node := range c.Nodes {
		if c.clientOf(node).ActiveConnection().GetState() == connectivity.Ready {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// anyNode prefers one that is connected. Otherwise the request waits until its node is.
func (t *traffic) anyNode() string {
	nodes := t.connected()
	if len(nodes) == 0 {
		nodes = t.Nodes
	}
	return pick(t.dice, nodes...)
}

func do(op etcd.Op) send {
	return func(ctx context.Context, c *etcd.Client) error {
		_, err := c.Do(ctx, op)
		return err
	}
}

func (t *traffic) put() send { return do(t.putOp(t.key())) }

func (t *traffic) putOp(key string) etcd.Op {
	t.values++
	value := fmt.Sprint("v", t.values)
	if t.oneIn(10) {
		value += strings.Repeat(padding, t.IntN(largeValue))
	}
	return etcd.OpPut(key, value, etcd.WithPrevKV(), etcd.WithLease(pick(t.dice, etcd.NoLease, etcd.NoLease, t.lease)))
}

func (t *traffic) delete() send {
	if t.oneIn(3) {
		return do(etcd.OpDelete(ownPrefix, etcd.WithPrefix(), etcd.WithPrevKV()))
	}
	return do(etcd.OpDelete(t.key()))
}

func (t *traffic) get() send { return do(t.getOp()) }

func (t *traffic) getOp() etcd.Op {
	var options []etcd.OpOption
	if t.oneIn(2) {
		options = append(options, etcd.WithRev(t.revisionAround(t.audit.soFar())))
	}
	if t.oneIn(4) {
		options = append(options, pick(t.dice, etcd.WithSerializable(), etcd.WithSerializable(), etcd.WithLimit(2), etcd.WithCountOnly()))
	}
	if t.oneIn(4) {
		return etcd.OpGet(t.key(), options...)
	}
	return etcd.OpGet("", append(options, etcd.WithPrefix())...)
}

func (t *traffic) txn() send {
	key, revision := t.key(), t.revisionAround(t.audit.soFar())
	condition := pick(t.dice,
		etcd.Compare(etcd.ModRevision(key), "<", revision),
		etcd.Compare(etcd.CreateRevision(key), "=", 0),
		etcd.Compare(etcd.Version(key), ">", 1),
	)
	return do(etcd.OpTxn([]etcd.Cmp{condition}, t.branch(), t.branch()))
}

// branch changes each key at most once, as etcd demands.
func (t *traffic) branch() (ops []etcd.Op) {
	for _, i := range t.Perm(ownKeys)[:1+t.IntN(ownKeys)] {
		switch t.IntN(4) {
		case 0:
			ops = append(ops, t.getOp())
		case 1:
			ops = append(ops, etcd.OpDelete(ownKey(i), etcd.WithPrevKV()))
		default:
			ops = append(ops, t.putOp(ownKey(i)))
		}
	}
	return ops
}

func (t *traffic) compact() send {
	known := t.audit.soFar()
	revision := max(known.revision-pick[int64](t.dice, 0, 0, 1, 3), firstRevision)
	if known.deleted > known.compacted && t.oneIn(2) { // All that is then left of that key is its deletion.
		revision = known.deleted
	}
	options := pick(t.dice, nil, []etcd.CompactOption{etcd.WithCompactPhysical()})
	return func(ctx context.Context, c *etcd.Client) error {
		_, err := c.Compact(ctx, revision, options...)
		return err
	}
}

func (t *traffic) defragment() send { return defragment }

// renewLease revokes the last lease, or leaves it to expire, and asks for the next.
func (t *traffic) renewLease() send {
	old, revokes := t.lease, t.lease != etcd.NoLease && t.oneIn(2)
	t.lease++
	grant := &pb.LeaseGrantRequest{ID: int64(t.lease), TTL: pick[int64](t.dice, 2, 60)}
	return func(ctx context.Context, c *etcd.Client) error {
		_, err := pb.NewLeaseClient(c.ActiveConnection()).LeaseGrant(ctx, grant)
		if err == nil && revokes {
			_, err = c.Revoke(ctx, old)
		}
		return err
	}
}

// survey inspects every member at one revision.
func (t *traffic) survey() send {
	revision := t.audit.soFar().revision
	return func(context.Context, *etcd.Client) error {
		for _, node := range t.connected() {
			go t.sendTo(node, inspect(revision))
		}
		return nil
	}
}

// inspect asks a member for all that it has now, and for its hash of a revision.
func inspect(revision int64) send {
	return func(ctx context.Context, c *etcd.Client) error {
		if _, err := c.Get(ctx, "", etcd.WithPrefix(), etcd.WithSerializable()); err != nil {
			return err
		}
		_, err := maintenance(c).HashKV(ctx, &pb.HashKVRequest{Revision: revision})
		return err
	}
}

// dice are one goroutine's own, so that what it draws does not depend on how the others run.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))} }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) upTo(longest time.Duration) time.Duration {
	return time.Duration(d.Int64N(int64(longest) + 1))
}

func (d dice) key() string { return ownKey(d.IntN(ownKeys)) }

func ownKey(i int) string { return fmt.Sprintf("%s%c", ownPrefix, 'a'+i) }

// revisionAround draws a revision at or next to either end of the history that is kept, or within it.
func (d dice) revisionAround(known progress) int64 {
	within := known.compacted + d.Int64N(max(known.revision-known.compacted, 1))
	revision := pick(d, known.compacted-1, known.compacted, known.compacted, within, within, known.revision, known.revision+1)
	return max(revision, firstRevision)
}
