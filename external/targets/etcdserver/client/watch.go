package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	etcd "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
)

// A stream is some watches on one member. It uses etcd's protocol directly, so that no library hides what the member sends.
type stream struct {
	watches []*watch // by ID, from 1

	sending sync.Mutex
	wire    pb.Watch_WatchClient
}

type watch struct {
	*pb.WatchCreateRequest
	name    string
	created bool
	last    int64 // no event may come for this revision or an earlier one
	next    int64 // every event from this revision on is owed
}

func newStream(node string, requests []*pb.WatchCreateRequest) *stream {
	s := new(stream)
	for i, r := range requests {
		r.WatchId = int64(i + 1)
		name := fmt.Sprintf("%s's watch from %d", node, r.StartRevision)
		s.watches = append(s.watches, &watch{WatchCreateRequest: r, name: name, last: r.StartRevision - 1, next: r.StartRevision})
	}
	return s
}

// open waits for a connection, and asks for the watches.
func (s *stream) open(ctx context.Context, c *etcd.Client) (err error) {
	s.wire, err = pb.NewWatchClient(c.ActiveConnection()).Watch(ctx, grpc.WaitForReady(true))
	if err != nil {
		return err
	}
	for _, w := range s.watches {
		s.send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: w.WatchCreateRequest}})
	}
	return nil
}

func (s *stream) askForProgress() {
	s.send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_ProgressRequest{ProgressRequest: &pb.WatchProgressRequest{}}})
}

func (s *stream) send(r *pb.WatchRequest) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = s.wire.Send(r) // Recv fails too.
}

// follow shows the audit all that comes, until the stream breaks or a watch that sees all is cancelled.
func (s *stream) follow(a *audit) {
	for {
		r, err := s.wire.Recv()
		if err != nil {
			return
		}
		a.checkWatchResponse(s, r)
		if r.Canceled && r.WatchId > 0 && s.watches[r.WatchId-1].seesAll() {
			return
		}
	}
}

func (a *audit) checkWatchResponse(s *stream, r *pb.WatchResponse) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.WatchId == etcd.InvalidWatchID {
		for _, w := range s.watches {
			if w.created && !r.Canceled {
				a.checkProgress(w, r.Header.Revision)
			}
		}
		return
	}
	w := s.watches[r.WatchId-1]
	switch {
	case r.Created:
		w.created = true
		if w.StartRevision == 0 {
			w.next = r.Header.Revision + 1
		}
	case r.Canceled:
		w.created = false
		if r.CompactRevision <= w.StartRevision || r.CompactRevision > a.mayBeCompacted {
			a.violated("%s is cancelled for a compaction at %d; the last was at %d", w.name, r.CompactRevision, a.mayBeCompacted)
		}
		a.compacted = max(a.compacted, r.CompactRevision)
	case len(r.Events) == 0:
		a.checkProgress(w, r.Header.Revision)
	default:
		a.checkEvents(w, r.Events)
	}
	a.reached(r.Header.Revision, w.name)
}

// checkProgress checks a notice that all events up to a revision have been sent.
func (a *audit) checkProgress(w *watch, revision int64) {
	if revision < w.last {
		a.violated("%s goes back: it reports progress to revision %d, after %d", w.name, revision, w.last)
	}
	a.skipTo(w, revision+1)
	w.last = revision
}

// checkEvents takes a response one revision at a time. A revision that is split between two responses is thus repeated.
func (a *audit) checkEvents(w *watch, events []*mvccpb.Event) {
	for len(events) > 0 {
		revision, count := events[0].Kv.ModRevision, 1
		for count < len(events) && events[count].Kv.ModRevision == revision {
			count++
		}
		if revision <= w.last {
			a.violated("%s goes back: it sends %v when it is past revision %d", w.name, entryOf(events[0].Kv), w.last)
		}
		a.skipTo(w, revision)
		w.last, w.next = revision, max(w.next, revision+1)
		if w.seesAll() {
			log.Printf("%s sends revision %d", w.name, revision)
			a.learnFrom(w, revision, events[:count])
		}
		a.checkRevision(w, revision, events[:count])
		events = events[count:]
	}
}

func (w *watch) seesAll() bool { return spanOf(w.Key, w.RangeEnd) == everything && len(w.Filters) == 0 }

func (w *watch) wants(change entry) bool {
	filter := pb.WatchCreateRequest_NOPUT
	if change.isDeletion() {
		filter = pb.WatchCreateRequest_NODELETE
	}
	return spanOf(w.Key, w.RangeEnd).has(change.key) && !slices.Contains(w.Filters, filter)
}

// skipTo checks that the revisions which a watch passes over have nothing for it.
func (a *audit) skipTo(w *watch, revision int64) {
	if w.seesAll() && revision > max(w.next, firstRevision+1) {
		a.violated("%s drops events: it passes from revision %d to %d", w.name, w.next-1, revision)
	}
	for ; w.next < revision; w.next++ {
		a.checkRevision(w, w.next, nil)
	}
}

func (a *audit) learnFrom(w *watch, revision int64, events []*mvccpb.Event) {
	a.at(revision-1, func(before state) {
		after := maps.Clone(before)
		for _, e := range events {
			if e.Type == mvccpb.Event_DELETE {
				after.delete(spanOf(e.Kv.Key, nil))
				a.deleted = max(a.deleted, revision)
			} else {
				after.put(e.Kv.Key, e.Kv.Value, e.Kv.Lease, revision)
			}
		}
		a.learn(revision, after, w.name)
	})
}

// checkRevision demands that the events are exactly the changes of that revision which the watch asks for.
func (a *audit) checkRevision(w *watch, revision int64, events []*mvccpb.Event) {
	previousIsKept := w.PrevKv && revision > a.mayBeCompacted
	a.at(revision-1, func(before state) {
		var sent []entry
		for _, e := range events {
			sent = append(sent, entryOf(e.Kv))
			if e.PrevKv != nil || previousIsKept {
				a.compare(w.name+" has as previous", revision, entriesOf(e.PrevKv), before.within(spanOf(e.Kv.Key, nil)))
			}
		}
		slices.SortFunc(sent, byKey)
		a.at(revision, func(after state) {
			wanted := slices.DeleteFunc(after.changesSince(before, revision), func(change entry) bool { return !w.wants(change) })
			a.compare(w.name+" sends", revision, sent, wanted)
		})
	})
}
