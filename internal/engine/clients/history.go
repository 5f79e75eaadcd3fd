package clients

import (
	"slices"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/workload"
)

// Calls and entries outlive the run, so they cannot lie in its arenas. They are allocated in batches instead.
const (
	usualCalls    = 32 // of a short run
	callsInBatch  = 8
	bytesInBatch  = 512
	usualEntryMax = 64 // a batch with less room than this is full
)

// A history is the operations of all clients, in the order in which they began.
type history struct {
	service *workload.Service
	calls   []*workload.Call
	stamp   int64 // of the latest call or return

	spareCalls []workload.Call
	spareBytes []byte // empty, with room
}

func newHistory(service *workload.Service) history {
	return history{service: service, calls: make([]*workload.Call, 0, usualCalls)}
}

// begin adds the operation that is its client's number seq.
func (h *history) begin(op workload.Op, seq uint64) *workload.Call {
	if len(h.spareCalls) == 0 {
		h.spareCalls = make([]workload.Call, callsInBatch)
	}
	call := &h.spareCalls[0]
	h.spareCalls = h.spareCalls[1:]

	h.stamp++
	call.CallStamp, call.ReturnStamp = h.stamp, linear.Pending
	call.Service = h.service
	call.Client, call.Seq = op.Client, seq
	call.Op = op
	h.encode(&call.Request)
	h.calls = append(h.calls, call)
	return call
}

func (h *history) encode(r *workload.Request) {
	if cap(h.spareBytes) < usualEntryMax {
		h.spareBytes = make([]byte, 0, bytesInBatch)
	}
	header := wire.AppendHeader(h.spareBytes, r.Client, r.Seq)
	entry, readOnly, err := h.service.Encode(header, &r.Op)
	if err != nil {
		panic("service " + h.service.Name + " cannot encode an operation that it drew: " + err.Error())
	}
	h.spareBytes = entry[len(entry):]
	r.Entry = slices.Clip(entry)
	r.Command = r.Entry[wire.HeaderSize:]
	r.ReadOnly = readOnly
}

// end gives a call its outcome. One that is given up may take effect at any later time, so it gets no stamp.
func (h *history) end(call *workload.Call, outcome workload.Outcome) {
	call.Outcome = outcome
	if outcome != workload.GivenUp {
		h.stamp++
		call.ReturnStamp = h.stamp
	}
}
