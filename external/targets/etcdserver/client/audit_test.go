package main

import (
	"io"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	etcd "go.etcd.io/etcd/client/v3"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

// A script shows an audit a store with one key, which has "a" at revision 2 and "b" at revision 3.
type script struct {
	*audit
	stream *stream
}

const key = ownPrefix + "k"

var (
	first  = &mvccpb.KeyValue{Key: []byte(key), Value: []byte("a"), CreateRevision: 2, ModRevision: 2, Version: 1}
	second = &mvccpb.KeyValue{Key: []byte(key), Value: []byte("b"), CreateRevision: 2, ModRevision: 3, Version: 2}
)

func header(revision int64) *pb.ResponseHeader { return &pb.ResponseHeader{Revision: revision} }

func (s script) call(req, resp any, err error) { s.end(s.begin("n1's call", req), req, resp, err) }

func (s script) put(value string, revision int64, err error) {
	s.call(&pb.PutRequest{Key: []byte(key), Value: []byte(value)}, &pb.PutResponse{Header: header(revision)}, err)
}

func (s script) get(asked, revision int64, found *mvccpb.KeyValue, err error) {
	response := &pb.RangeResponse{Header: header(revision), Kvs: []*mvccpb.KeyValue{found}, Count: 1}
	s.call(&pb.RangeRequest{Key: []byte(key), Revision: asked}, response, err)
}

func (s script) compact(revision int64) {
	s.call(&pb.CompactionRequest{Revision: revision}, &pb.CompactionResponse{Header: header(3)}, nil)
}

func (s script) hash(sum uint32) {
	s.call(&pb.HashKVRequest{}, &pb.HashKVResponse{Header: header(3), HashRevision: 3, Hash: sum}, nil)
}

func (s script) event(kv *mvccpb.KeyValue) {
	s.checkWatchResponse(s.stream, &pb.WatchResponse{Header: header(3), WatchId: 1, Events: []*mvccpb.Event{{Kv: kv}}})
}

func (s script) progressTo(revision int64) {
	s.checkWatchResponse(s.stream, &pb.WatchResponse{Header: header(revision), WatchId: etcd.InvalidWatchID})
}

func play(steps func(script)) (violations []string) {
	s := script{
		audit:  newAudit(func(what string) { violations = append(violations, what) }),
		stream: newStream("n1", []*pb.WatchCreateRequest{watchOf(span{key: key}, firstRevision+1)}),
	}
	s.checkWatchResponse(s.stream, &pb.WatchResponse{Header: header(firstRevision), WatchId: 1, Created: true})
	s.put("a", 2, nil)
	s.put("b", 3, nil)
	steps(s)
	return violations
}

func TestTheAuditAcceptsASoundStore(t *testing.T) {
	assert.Empty(t, play(func(s script) {
		s.event(first)
		s.get(0, 3, second, nil)
		s.get(2, 3, first, nil)
		s.get(4, 0, nil, rpctypes.ErrFutureRev)
		s.event(second)
		s.progressTo(3)
		s.hash(7)
		s.hash(7)
		s.compact(3)
		s.get(2, 0, nil, rpctypes.ErrCompacted)
	}))
}

func TestTheAuditRejects(t *testing.T) {
	for words, steps := range map[string]func(script){
		"the revision goes back":           func(s script) { s.get(0, 2, first, nil) },
		"at revision 3, n1's call finds":   func(s script) { s.get(0, 3, first, nil) },
		"at revision 2, n1's call finds":   func(s script) { s.get(2, 3, second, nil) },
		"the one put of a took effect":     func(s script) { s.put("a", 4, nil) },
		"was not to take effect":           func(s script) { s.put("c", 0, rpctypes.ErrLeaseNotFound); s.put("c", 4, nil) },
		"no compaction went beyond 0":      func(s script) { s.get(2, 0, nil, rpctypes.ErrCompacted) },
		"had shown revision 3":             func(s script) { s.get(3, 0, nil, rpctypes.ErrFutureRev) },
		"after a compaction at 3":          func(s script) { s.compact(3); s.get(2, 3, first, nil) },
		"is 8, but n1's call was 7":        func(s script) { s.hash(7); s.hash(8) },
		"at revision 2, n1's watch from 2": func(s script) { s.event(second) },
		"at revision 3, n1's watch from 2": func(s script) { s.event(first); s.progressTo(3) },
		"when it is past revision 2":       func(s script) { s.event(first); s.event(first) },
		"progress to revision 2, after 3":  func(s script) { s.event(first); s.event(second); s.progressTo(2) },
	} {
		violations := play(steps)
		require.NotEmpty(t, violations, words)
		assert.Contains(t, violations[0], words)
	}
}
