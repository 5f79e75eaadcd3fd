package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
)

// An audit holds all that one client sees to etcd's guarantees.
type audit struct {
	mu sync.Mutex
	history
	progress
	mayBeCompacted int64 // the highest revision of a compaction that was asked for
	hashes         map[hashed]hash
}

// progress is what the cluster is known to have done. A linearizable call that starts later must reflect it.
type progress struct {
	revision  int64
	witness   string // who showed that revision
	compacted int64
	deleted   int64 // the last revision that is known to have deleted a key
}

// hashed is the part of the history that a hash covers.
type hashed struct{ compacted, revision int64 }

type hash struct {
	sum    uint32
	source string
}

// A call is one request to one member.
type call struct {
	name   string   // such as "n1's Range"
	before progress // when it started
}

func newAudit(report func(violation string)) *audit {
	return &audit{history: newHistory(report), progress: progress{revision: firstRevision}, hashes: map[hashed]hash{}}
}

func (a *audit) soFar() progress {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.progress
}

// reached notes a revision that a member has shown. Members show only what is committed.
func (a *audit) reached(revision int64, witness string) {
	if revision > a.revision {
		a.revision, a.witness = revision, witness
	}
}

// interceptor shows the audit each call to a node.
func (a *audit) interceptor(node string) grpc.UnaryClientInterceptor {
	return func(
		ctx context.Context, method string, req, resp any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, o ...grpc.CallOption,
	) error {
		c := a.begin(node+"'s "+path.Base(method), req)
		err := invoke(ctx, method, req, resp, cc, o...)
		a.end(c, req, resp, rpctypes.Error(err))
		return err
	}
}

func (a *audit) begin(name string, req any) call {
	a.mu.Lock()
	defer a.mu.Unlock()
	if compaction, ok := req.(*pb.CompactionRequest); ok {
		a.mayBeCompacted = max(a.mayBeCompacted, compaction.Revision)
	}
	return call{name, a.progress}
}

func (a *audit) end(c call, req, resp any, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	txn, outcome := asTxn(req, resp)
	if err != nil {
		log.Printf("%s fails: %v", c.name, err)
		a.checkRefusal(c, txn, err)
		return
	}
	header := resp.(interface{ GetHeader() *pb.ResponseHeader }).GetHeader()
	log.Printf("%s returns at revision %d", c.name, header.GetRevision())
	a.reached(header.GetRevision(), c.name)
	switch req := req.(type) {
	case *pb.CompactionRequest:
		a.compacted = max(a.compacted, req.Revision)
	case *pb.HashKVRequest:
		a.checkHash(c, resp.(*pb.HashKVResponse))
	case *pb.LeaseRevokeRequest:
		a.checkRevoked(c, req.ID, header.Revision)
	}
	if txn != nil {
		a.checkTxn(c, txn, outcome)
	}
}

func (a *audit) checkHash(c call, r *pb.HashKVResponse) {
	part := hashed{r.CompactRevision, r.HashRevision}
	first, seen := a.hashes[part]
	if !seen {
		a.hashes[part] = hash{r.Hash, c.name}
		return
	}
	a.at(part.revision, func(s state) {
		// etcd chooses what to hash by the keys that exist at the revision, so it takes one for hashes to be comparable.
		if first.sum != r.Hash && len(s) > 0 {
			a.violated("%s of revision %d, compacted at %d, is %x, but %s was %x",
				c.name, part.revision, part.compacted, r.Hash, first.source, first.sum)
		}
	})
}

func (a *audit) checkRevoked(c call, lease, revision int64) {
	a.at(revision, func(s state) {
		for _, e := range s.within(everything) {
			if e.lease == lease {
				a.violated("%s returns at revision %d, which still has %v", c.name, revision, e)
			}
		}
	})
}

// checkRefusal checks the errors that say that a transaction has done nothing.
func (a *audit) checkRefusal(c call, txn *pb.TxnRequest, err error) {
	isCompacted, isFuture := errors.Is(err, rpctypes.ErrCompacted), errors.Is(err, rpctypes.ErrFutureRev)
	if txn == nil || !isCompacted && !isFuture && !errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return
	}
	var asked []int64
	var mayBeCompacted, mayBeFuture bool
	for _, op := range allOps(txn) {
		if put := op.GetRequestPut(); put != nil {
			a.noteWrite(string(put.Value), never, c.name)
		}
		if revision := op.GetRequestRange().GetRevision(); revision > 0 {
			asked = append(asked, revision)
			mayBeCompacted = mayBeCompacted || revision < a.mayBeCompacted
			mayBeFuture = mayBeFuture || revision > c.before.revision || isLocal(txn)
		}
	}
	refusal := fmt.Sprintf("%s of revision %v fails with %q", c.name, asked, err)
	switch {
	case isCompacted && !mayBeCompacted:
		a.violated("%s, but no compaction went beyond %d", refusal, a.mayBeCompacted)
	case isFuture && !mayBeFuture:
		a.violated("%s, after %s had shown revision %d", refusal, c.before.witness, c.before.revision)
	}
}
