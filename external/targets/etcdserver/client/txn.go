package main

import (
	"maps"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// asTxn writes a get, a put or a delete as the transaction that does only that. It returns nil for calls of other kinds.
func asTxn(req, resp any) (*pb.TxnRequest, *pb.TxnResponse) {
	var op pb.RequestOp
	var result pb.ResponseOp
	var header *pb.ResponseHeader
	switch resp := resp.(type) {
	case *pb.TxnResponse:
		return req.(*pb.TxnRequest), resp
	case *pb.RangeResponse:
		op.Request = &pb.RequestOp_RequestRange{RequestRange: req.(*pb.RangeRequest)}
		result.Response, header = &pb.ResponseOp_ResponseRange{ResponseRange: resp}, resp.Header
	case *pb.PutResponse:
		op.Request = &pb.RequestOp_RequestPut{RequestPut: req.(*pb.PutRequest)}
		result.Response, header = &pb.ResponseOp_ResponsePut{ResponsePut: resp}, resp.Header
	case *pb.DeleteRangeResponse:
		op.Request = &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: req.(*pb.DeleteRangeRequest)}
		result.Response, header = &pb.ResponseOp_ResponseDeleteRange{ResponseDeleteRange: resp}, resp.Header
	default:
		return nil, nil
	}
	outcome := &pb.TxnResponse{Header: header, Succeeded: true, Responses: []*pb.ResponseOp{&result}}
	return &pb.TxnRequest{Success: []*pb.RequestOp{&op}}, outcome
}

func allOps(txn *pb.TxnRequest) []*pb.RequestOp { return slices.Concat(txn.Success, txn.Failure) }

// isLocal reports whether a member may answer from its own state, however old that is.
func isLocal(txn *pb.TxnRequest) bool {
	return !slices.ContainsFunc(allOps(txn), func(op *pb.RequestOp) bool { return !op.GetRequestRange().GetSerializable() })
}

func changesStore(result *pb.ResponseOp) bool {
	return result.GetResponsePut() != nil || result.GetResponseDeleteRange().GetDeleted() > 0
}

// checkTxn places a transaction in the history by its revision, and performs it again on the state that it must have met.
func (a *audit) checkTxn(c call, txn *pb.TxnRequest, outcome *pb.TxnResponse) {
	revision := outcome.Header.Revision
	met := revision
	if slices.ContainsFunc(outcome.Responses, changesStore) {
		met--
	}
	if met < c.before.revision && !isLocal(txn) {
		a.violated("the revision goes back: %s finds the store at %d, after %s had shown %d",
			c.name, met, c.before.witness, c.before.revision)
	}
	ops := txn.Failure
	if outcome.Succeeded {
		ops = txn.Success
	}
	if len(ops) != len(outcome.Responses) {
		a.violated("%s has %d results for %d operations", c.name, len(outcome.Responses), len(ops))
		return
	}
	for i, op := range ops {
		get, got := op.GetRequestRange(), outcome.Responses[i].GetResponseRange()
		switch {
		case get.GetRevision() > 0:
			a.checkOldGet(c, get, got, isLocal(txn))
		case get != nil && met == revision && getsAll(get):
			a.learn(revision, stateOf(got.Kvs), c.name)
		}
	}
	a.at(met, func(before state) {
		if before.meets(txn.Compare) != outcome.Succeeded {
			a.violated("%s takes the wrong branch at revision %d, which has %v", c.name, met, before[string(txn.Compare[0].Key)])
		}
		after := maps.Clone(before)
		for i, op := range ops {
			a.perform(c, after, revision, op, outcome.Responses[i])
		}
		a.learn(revision, after, c.name)
	})
}

// perform applies one operation to a state, and compares its result.
func (a *audit) perform(c call, s state, revision int64, op *pb.RequestOp, result *pb.ResponseOp) {
	switch get, put, del := op.GetRequestRange(), op.GetRequestPut(), op.GetRequestDeleteRange(); {
	case get != nil && get.Revision == 0:
		a.checkGet(c, s, revision, get, result.GetResponseRange())
	case put != nil:
		if put.PrevKv {
			a.compare(c.name+" replaces", revision, entriesOf(result.GetResponsePut().GetPrevKv()), s.within(spanOf(put.Key, nil)))
		}
		s.put(put.Key, put.Value, put.Lease, revision)
	case del != nil:
		keys, deleted := spanOf(del.Key, del.RangeEnd), result.GetResponseDeleteRange()
		a.compareCount(c.name+" deletes", revision, deleted.GetDeleted(), s.within(keys))
		if del.PrevKv {
			a.compare(c.name+" deletes", revision, entriesOf(deleted.GetPrevKvs()...), s.within(keys))
		}
		s.delete(keys)
	}
}

func getsAll(get *pb.RangeRequest) bool {
	return spanOf(get.Key, get.RangeEnd) == everything && get.Limit == 0 && !get.CountOnly
}

func (a *audit) checkOldGet(c call, get *pb.RangeRequest, got *pb.RangeResponse, local bool) {
	if get.Revision < c.before.compacted && !local {
		a.violated("%s reads revision %d, after a compaction at %d had returned", c.name, get.Revision, c.before.compacted)
	}
	if getsAll(get) {
		a.learn(get.Revision, stateOf(got.Kvs), c.name)
	}
	a.at(get.Revision, func(s state) { a.checkGet(c, s, get.Revision, get, got) })
}

func (a *audit) checkGet(c call, s state, revision int64, get *pb.RangeRequest, got *pb.RangeResponse) {
	all := s.within(spanOf(get.Key, get.RangeEnd))
	wanted := all
	switch {
	case get.CountOnly:
		wanted = nil
	case get.Limit > 0:
		wanted = all[:min(len(all), int(get.Limit))]
	}
	a.compare(c.name+" finds", revision, entriesOf(got.GetKvs()...), wanted)
	a.compareCount(c.name+" counts", revision, got.GetCount(), all)
}

func (a *audit) compare(who string, revision int64, got, wanted []entry) {
	if !slices.Equal(got, wanted) {
		a.violated("at revision %d, %s %v and not %v", revision, who, got, wanted)
	}
}

func (a *audit) compareCount(who string, revision, count int64, wanted []entry) {
	if count != int64(len(wanted)) {
		a.violated("at revision %d, %s %d keys and not %v", revision, who, count, wanted)
	}
}
