package main

import (
	"context"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	etcd "go.etcd.io/etcd/client/v3"
)

const (
	// crowd is more watches than a member buffers responses for on one stream, which is 128. Some of them must then wait.
	crowd = 140
	// furthestAhead is how many revisions in the future a watch may start.
	furthestAhead = 20
	// A member looks after the watches that lag ten times a second.
	catchUpTime = 100 * time.Millisecond
)

// keepWatching watches all keys on one member, for as long as the program runs. After each break, which may have been
// a crash, it inspects the member and goes over its history again.
func (t *traffic) keepWatching(node string, d dice) {
	client, resumeAt := t.clientOf(node), int64(firstRevision)
	for {
		known := t.audit.soFar()
		oldest := max(known.compacted, firstRevision)
		ahead := d.watch(known.revision + 1 + d.Int64N(furthestAhead))
		s := newStream(node, []*pb.WatchCreateRequest{watchOf(everything, max(resumeAt, oldest)), watchOf(everything, oldest), ahead})
		ctx, cancel := context.WithCancel(context.Background())
		if s.open(ctx, client) == nil {
			go t.sendTo(node, inspect(t.audit.soFar().revision))
			go s.keepAsking(ctx, t.Pace+d.upTo(4*t.Pace))
			s.follow(t.audit)
		}
		cancel()
		resumeAt = s.watches[0].next
		time.Sleep(catchUpTime)
	}
}

// keepAsking also finds out if the member has lost its power, and with it the connection.
func (s *stream) keepAsking(ctx context.Context, interval time.Duration) {
	for {
		s.askForProgress()
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// glance watches for a short while, from anywhere in the history.
func (t *traffic) glance() send {
	known, length := t.audit.soFar(), catchUpTime+t.upTo(2*t.Pace)
	var requests []*pb.WatchCreateRequest
	if t.oneIn(10) {
		from := pick(t.dice, t.revisionAround(known), max(known.compacted-1, firstRevision))
		for range crowd {
			requests = append(requests, watchOf(span{key: t.key()}, from))
		}
	} else {
		for range 1 + t.IntN(3) {
			requests = append(requests, t.watch(pick(t.dice, 0, t.revisionAround(known), t.revisionAround(known), t.revisionAround(known))))
		}
	}
	return func(ctx context.Context, c *etcd.Client) error {
		ctx, cancel := context.WithTimeout(ctx, length)
		defer cancel()
		s := newStream(nodeOf(c), requests)
		if err := s.open(ctx, c); err != nil {
			return err
		}
		go s.keepAsking(ctx, length/2)
		s.follow(t.audit)
		return nil
	}
}

func watchOf(keys span, from int64) *pb.WatchCreateRequest {
	return &pb.WatchCreateRequest{Key: []byte(keys.key), RangeEnd: []byte(keys.end), StartRevision: from}
}

// watch draws a watch from a revision, or from now if that is zero.
func (d dice) watch(from int64) *pb.WatchCreateRequest {
	own := span{ownPrefix, etcd.GetPrefixRangeEnd(ownPrefix)}
	r := watchOf(pick(d, everything, everything, own, span{key: d.key()}), from)
	r.PrevKv, r.ProgressNotify = d.oneIn(2), d.oneIn(2)
	if d.oneIn(6) {
		r.Filters = append(r.Filters, pick(d, pb.WatchCreateRequest_NOPUT, pb.WatchCreateRequest_NODELETE))
	}
	return r
}
