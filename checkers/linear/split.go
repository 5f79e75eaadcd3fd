package linear

import (
	"slices"
	"sync"
)

// workspace is the memory that one check leaves to the next.
type workspace struct {
	zones    zoneTest
	keys     []string       // the first few, which are quicker to scan than to hash
	byName   map[string]int // the number of each further key
	partOf   []int          // by key: another that a transaction joins it to, or itself
	parts    [][]int        // by key: operations
	inverted int            // an operation that returns before its call, or none
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// split groups operations into parts that share no key, since a history is
// linearizable exactly if each such part is. It leaves out pending gets and what failed.
func (w *workspace) split(history []Op) [][]int {
	w.reset()
	joined := false
	key, part := "", none // of the operation before, which often has the same key
	for i := range history {
		op := &history[i]
		if op.Return < op.Call {
			w.inverted = i
		}
		steps := accesses(history, i)
		if len(steps) == 0 || op.Failed || op.Kind == Get && op.Return == Pending {
			continue
		}
		if part == none || steps[0].Key != key {
			key = steps[0].Key
			part = w.number(key)
		}
		w.parts[part] = append(w.parts[part], i)
		for j := 1; j < len(steps); j++ {
			w.join(part, w.number(steps[j].Key))
			joined = true
		}
	}
	if joined {
		w.mergeJoined()
	}
	return w.parts
}

func (w *workspace) reset() {
	w.keys = w.keys[:0]
	w.byName = nil
	w.partOf = w.partOf[:0]
	w.parts = w.parts[:0]
	w.inverted = none
}

func (w *workspace) join(a, b int) {
	a, b = w.root(a), w.root(b)
	w.partOf[max(a, b)] = min(a, b)
}

// mergeJoined moves the operations of each key to the part of its root.
func (w *workspace) mergeJoined() {
	for p := range w.parts {
		root := w.root(p)
		if root != p {
			w.parts[root] = append(w.parts[root], w.parts[p]...)
			w.parts[p] = w.parts[p][:0]
		}
	}
}

// root finds the part of key p. Keys joined by transactions form a tree in partOf.
func (w *workspace) root(p int) int {
	for w.partOf[p] != p {
		w.partOf[p] = w.partOf[w.partOf[p]]
		p = w.partOf[p]
	}
	return p
}

// number numbers keys in order of appearance.
func (w *workspace) number(key string) int {
	const few = 8
	if n := slices.Index(w.keys, key); n >= 0 {
		return n
	}
	if n, ok := w.byName[key]; ok {
		return n
	}
	n := len(w.parts)
	if n < few {
		w.keys = append(w.keys, key)
	} else {
		if w.byName == nil {
			w.byName = map[string]int{}
		}
		w.byName[key] = n
	}
	w.partOf = append(w.partOf, n)
	w.parts = slices.Grow(w.parts, 1)[:n+1] // This keeps the memory that an earlier check left there.
	w.parts[n] = w.parts[n][:0]
	return n
}
