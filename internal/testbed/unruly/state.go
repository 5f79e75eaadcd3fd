package unruly

import (
	"sync"
	"sync/atomic"
)

var lastID atomic.Int64

func numberGlobally(n *node) { n.tell(2, lastID.Add(1)) }

var seen sync.Map

func skipWhatWasSeen(n *node) {
	if _, known := seen.LoadOrStore(n.seed, true); !known {
		n.tell(2, 1)
	}
}

func reuseBuffer(n *node) {
	for _, peer := range []int64{2, 3} {
		n.buffer = append(n.buffer[:0], peer)
		n.tell(2, n.buffer...)
	}
}
