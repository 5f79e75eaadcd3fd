package raft_test

import (
	"testing"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

// BenchmarkWrite commits one write at a time on five servers, through each of them in turn.
func BenchmarkWrite(b *testing.B) {
	const size = 5
	cluster := newLoopback(size, raft.Options{SnapshotInterval: 1000})
	request := raft.Request{Client: 1, Command: []byte("x")}
	b.ReportAllocs()
	for b.Loop() {
		request.Seq++
		cluster.call(raft.ID(request.Seq%size+1), request)
	}
}
