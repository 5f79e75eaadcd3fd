package linear

import (
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/mix"
)

// cell is the value of a key, as far as any operation can tell: the first
// length bytes of a value that is looked for, or one of two special cells.
type cell struct{ sought, length int32 }

var (
	// unread stands for all values that nobody looks for, even after more appends.
	// Merging them spares the search the orders of appends that nobody saw.
	unread = cell{sought: -1}
	// wild matches any value.
	wild = cell{sought: -2}
)

func (c cell) hash() uint64 {
	both := uint64(uint32(c.sought))<<32 | uint64(uint32(c.length))
	return both * mix.Golden
}

// sought is the sorted set of values that operations look for.
type sought []string

func (s sought) cell(value string) cell {
	i, _ := slices.BinarySearch(s, value)
	if i == len(s) || !strings.HasPrefix(s[i], value) {
		return unread
	}
	return cell{int32(i), int32(len(value))}
}

// extend returns c with piece appended.
func (s sought) extend(c cell, piece string) cell {
	if c == unread || c == wild {
		return c
	}
	prefix := s[c.sought][:c.length]
	from := s[c.sought:] // those that start with prefix come first
	i, _ := slices.BinarySearchFunc(from, piece, func(value, piece string) int {
		if rest, ok := strings.CutPrefix(value, prefix); ok {
			return strings.Compare(rest, piece)
		}
		return 1
	})
	if i == len(from) || !strings.HasPrefix(from[i], prefix) || !strings.HasPrefix(from[i][c.length:], piece) {
		return unread
	}
	return cell{c.sought + int32(i), c.length + int32(len(piece))}
}

// access is a step on one key, compiled for the search.
type access struct {
	key                    int
	need, store            cell
	piece                  string
	needs, stores, appends bool
}

func (s sought) apply(a *access, c cell) (cell, bool) {
	switch {
	case a.needs && c != a.need && c != wild:
		return c, false
	case a.stores:
		return a.store, true
	case a.appends:
		return s.extend(c, a.piece), true
	case a.needs:
		return a.need, true
	default:
		return c, true
	}
}

// program is a part of a history, compiled for the search.
type program struct {
	sought sought
	keys   int
	ops    [][]access
	spans  []span
}

func compile(history []Op, part []int) program {
	p := program{ops: make([][]access, len(part)), spans: make([]span, 0, len(part))}
	total := 0 // steps
	cells := map[string]cell{}
	for _, i := range part {
		steps := accesses(history, i)
		total += len(steps)
		for j := range steps {
			if value, ok := steps[j].needs(history[i].Return == Pending); ok {
				cells[value] = unread
			}
		}
	}
	p.sought = slices.Sorted(maps.Keys(cells))
	for i, value := range p.sought {
		cells[value] = cell{int32(i), int32(len(value))}
	}
	cellOf := func(value string) cell {
		if c, ok := cells[value]; ok {
			return c
		}
		return p.sought.cell(value)
	}

	all := make([]access, 0, total)
	keys := map[string]int{}
	classes := map[access]int{}
	for n, i := range part {
		op := &history[i]
		sp := span{op: n, call: op.Call, ret: op.Return, optional: op.Return == Pending, readOnly: true}
		steps := accesses(history, i)
		for j := range steps {
			a := compileStep(&steps[j], sp.optional, cellOf)
			a.key = intern(keys, steps[j].Key)
			sp.readOnly = sp.readOnly && !a.stores && !a.appends
			all = append(all, a)
		}
		p.ops[n] = all[len(all)-len(steps):]
		if sp.optional && len(steps) == 1 {
			a := p.ops[n][0]
			if sp.readOnly || a.stores && a.store == unread {
				continue // nothing can depend on it
			}
			sp.class = intern(classes, a) + 1
		}
		p.spans = append(p.spans, sp)
	}
	p.keys = len(keys)
	sortByCall(p.spans)
	return p
}

func compileStep(step *Op, pending bool, cellOf func(string) cell) access {
	var a access
	if value, ok := step.needs(pending); ok {
		a.needs = true
		a.need = cellOf(value)
	}
	value, writes := step.writes(pending)
	switch {
	case step.Kind == Append:
		a.appends = true
		a.piece = value
	case writes:
		a.stores = true
		a.store = cellOf(value)
	}
	return a
}

// intern numbers distinct keys from 0.
func intern[K comparable](numbers map[K]int, key K) int {
	n, ok := numbers[key]
	if !ok {
		n = len(numbers)
		numbers[key] = n
	}
	return n
}

// oneKey is the machine of a program on a single key.
func (p *program) oneKey(initial cell) *machine[cell] {
	return &machine[cell]{
		initial:  initial,
		anything: &wild,
		step: func(c cell, op int) (cell, bool) {
			ok := true
			for i := 0; ok && i < len(p.ops[op]); i++ {
				c, ok = p.sought.apply(&p.ops[op][i], c)
			}
			return c, ok
		},
		equal: func(a, b cell) bool { return a == b },
		hash:  cell.hash,
	}
}

// hashBase is an odd number by which the hash of several cells depends on their order.
const hashBase = 31

// manyKeys is the machine of a program whose transactions join several keys.
func (p *program) manyKeys(initial cell) *machine[[]cell] {
	anything := slices.Repeat([]cell{wild}, p.keys)
	return &machine[[]cell]{
		initial:  slices.Repeat([]cell{initial}, p.keys),
		anything: &anything,
		step: func(cells []cell, op int) ([]cell, bool) {
			shared := true // with the state before, until a step changes a cell
			for i := range p.ops[op] {
				a := &p.ops[op][i]
				c, ok := p.sought.apply(a, cells[a.key])
				if !ok {
					return nil, false
				}
				if c != cells[a.key] {
					if shared {
						cells = slices.Clone(cells)
						shared = false
					}
					cells[a.key] = c
				}
			}
			return cells, true
		},
		equal: slices.Equal[[]cell],
		hash: func(cells []cell) uint64 {
			var h uint64
			for _, c := range cells {
				h = h*hashBase + c.hash()
			}
			return h
		},
		weight: p.keys,
	}
}

// searchKeys decides by search a part of a history that shares no key with the rest.
func searchKeys(m Model, history []Op, part []int, e effort) Result {
	p := compile(history, part)
	describe := func(op int) string { return m.cited(history, part[op]) }
	result := p.decide(p.sought.cell(m.Initial), e, describe)
	if result.Verdict != Fail {
		return result
	}
	for n, op := range result.Witness {
		result.Witness[n] = part[op]
	}
	return explainCore(m, history, part, result)
}

func (p *program) decide(initial cell, e effort, describe func(op int) string) Result {
	if p.keys > 1 {
		return p.manyKeys(initial).decide(p.spans, e, describe)
	}
	if core := p.staleRead(); core != nil {
		return violation(p.spans, core, describe)
	}
	return p.oneKey(initial).decide(p.spans, e, describe)
}
