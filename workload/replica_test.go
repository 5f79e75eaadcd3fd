package workload_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/judge"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// replicas are three replicas of KV, whose reports are checked. Each request is the first of its own client.
type replicas struct {
	t        *testing.T
	envs     [4]*kernel.Instance
	node     [4]*workload.Replica
	checker  *judge.Invariants
	requests int
	broken   *checkers.Violation
}

const mostRequests = 8

func newReplicas(t *testing.T) *replicas {
	r := &replicas{t: t}
	s := kernel.New(kernel.Config{Observe: func(e *kernel.Instance, o *trace.Observation) {
		if r.broken == nil {
			r.broken = r.checker.Observe(e.ID(), 0, o)
		}
	}})
	r.checker = judge.NewInvariants(s, checkers.Words{}, 3, mostRequests)
	for id := range sim.FirstNodes(3).All() {
		r.envs[id] = s.Add(id, func(env *sim.Env) sim.Node {
			r.node[id] = workload.NewReplica(env, workload.KV.New())
			return handler(func(any) {})
		})
		r.envs[id].Restart()
	}
	return r
}

// put returns the entry of a new request.
func (r *replicas) put(key, value string) []byte {
	r.requests++
	client := sim.ClientID(r.requests)
	r.checker.Invoked(client)
	header := []byte{byte(client >> 8), byte(client), 0, 0, 0, 1}
	entry, _, err := workload.KV.Encode(header, &workload.Op{Do: "put", Key: key, Value: value})
	require.NoError(r.t, err)
	return entry
}

func (r *replicas) apply(id sim.ID, index uint64, entries ...[]byte) {
	for _, entry := range entries {
		r.node[id].Apply(index, entry)
	}
}

func (r *replicas) restore(id sim.ID, index uint64, snapshot []byte) {
	require.NoError(r.t, r.node[id].Restore(index, snapshot))
}

// garbled returns an entry that puts another value.
func garbled(entry []byte) []byte { return append(slices.Clip(entry), '?') }

func TestRequestsMayShareAnIndex(t *testing.T) {
	for name, tc := range map[string]struct {
		// Before this, n1 has applied a, b and c at index 1. The entry next overwrites what c wrote.
		then  func(r *replicas, a, b, c, next []byte)
		check string
	}{
		"the same batch": {then: func(r *replicas, a, b, c, next []byte) {
			r.apply(1, 2, next)
			r.apply(2, 1, a, b, c)
			r.apply(2, 2, next)
		}},
		"a retry within it": {then: func(r *replicas, a, b, c, _ []byte) { r.apply(2, 1, a, a, b, c) }},
		"a snapshot after it": {then: func(r *replicas, _, _, _, next []byte) {
			r.restore(2, 1, r.node[1].Snapshot())
			r.apply(2, 2, next)
			r.apply(1, 2, next)
		}},
		"a snapshot overtakes half of it": {then: func(r *replicas, a, _, _, next []byte) {
			r.apply(2, 1, a)
			r.restore(2, 1, r.node[1].Snapshot())
			r.apply(2, 2, next)
		}},
		"a crash within it": {then: func(r *replicas, a, b, c, next []byte) {
			r.apply(2, 1, a, b)
			r.envs[2].Crash(kernel.LoseAll)
			r.envs[2].Restart()
			r.apply(2, 1, a, b, c)
			r.apply(2, 2, next)
		}},
		"the adapter reports its end too": {then: func(r *replicas, _, _, _, _ []byte) {
			r.envs[1].State(1, r.node[1].Machine().Digest())
		}},

		"the first request differs": {func(r *replicas, a, _, _, _ []byte) { r.apply(2, 1, garbled(a)) }, checkers.StateAgreement},
		"a middle request differs":  {func(r *replicas, a, b, _, _ []byte) { r.apply(2, 1, a, garbled(b)) }, checkers.StateAgreement},
		"the last request differs":  {func(r *replicas, a, b, c, _ []byte) { r.apply(2, 1, a, b, garbled(c)) }, checkers.StateAgreement},
		"another order":             {func(r *replicas, a, b, c, _ []byte) { r.apply(2, 1, a, c, b) }, checkers.StateAgreement},
		"the next index differs": {func(r *replicas, a, b, c, next []byte) {
			r.apply(1, 2, next)
			r.apply(2, 1, a, b, c)
			r.apply(2, 2, garbled(next))
		}, checkers.StateAgreement},
		"the last request is left out": {func(r *replicas, a, b, _, next []byte) {
			r.apply(2, 1, a, b)
			r.apply(2, 2, next)
		}, checkers.StateAgreement},
		"a snapshot of half of it": {func(r *replicas, a, b, _, _ []byte) {
			r.apply(2, 1, a, b)
			r.restore(3, 1, r.node[2].Snapshot())
		}, checkers.StateAgreement},
		"a snapshot that lacks a lone request": {func(r *replicas, _, _, _, next []byte) {
			before := r.node[1].Snapshot()
			r.apply(1, 2, next)
			r.restore(2, 2, before)
		}, checkers.StateAgreement},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReplicas(t)
			a, b, c := r.put("x", "a"), r.put("y", "b"), r.put("y", "c")
			r.apply(1, 1, a, b, c)
			require.Nil(t, r.broken)
			tc.then(r, a, b, c, r.put("y", "next"))
			if tc.check == "" {
				require.Nil(t, r.broken)
				return
			}
			require.NotNil(t, r.broken)
			require.Equal(t, tc.check, r.broken.Check)
		})
	}
}

func TestABatchIsCommittedAsOne(t *testing.T) {
	r := newReplicas(t)
	a, b := r.put("x", "a"), r.put("y", "b")
	r.node[1].CommitBatch(1, [][]byte{a, b})
	r.node[2].CommitBatch(1, [][]byte{a, b})
	require.Nil(t, r.broken)
	require.NotZero(t, r.node[2].Machine().Digest())
	r.node[3].CommitBatch(1, [][]byte{b, a})
	require.NotNil(t, r.broken)
	require.Equal(t, checkers.Agreement, r.broken.Check)
}
