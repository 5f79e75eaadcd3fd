package linear

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// zoneTest decides one key in O(n log n). It is the test of Gibbons and Korach
// ("Testing Shared Memories", 1997), extended to CAS and append.
//
// It applies when a value names the writes that made it: written values differ
// from each other and from the initial one and, if anything is appended, each
// ends in one delimiter that it holds nowhere else, so a value splits into
// pieces in one way only. Then it is exact:
//
//  1. Each write makes one version of the key, which is current for one stretch
//     of any linearization. A get or failed CAS reads the version that its value
//     names. A successful CAS directly follows the version that it expected, and
//     an append the piece before it in any value seen. A version cannot follow
//     two others, be followed by two, or follow itself.
//  2. A pending write that is seen, even through other pending CASes, took
//     effect. One that is not can be deleted from any linearization, because up
//     to the next put only unseen writes follow it. An unseen append leaves a
//     value that nobody reads, whatever it follows, just as an unseen put does.
//  3. Versions thus form chains. A chain with its reads is contiguous in any
//     linearization, and its order is fixed except among reads of one version.
//     So the history is linearizable exactly if real time agrees with the order
//     in each chain, and "some operation of A returned before one of B was
//     called" has no cycle among chains.
//  4. A cycle implies one of length two: its chain with the earliest return
//     precedes every chain that any other does, its own predecessor included.
type zoneTest struct {
	model     Model
	history   []Op
	versions  []version // the initial one first
	table     []slot    // open addressing from a value to its version
	readers   []reader
	delimited bool
	delimiter byte
	reached   []int32 // pending CASes that were seen, and whose Expect is yet to be followed
	forward   []zone
	backward  []zone
}

const none = -1

// reader is a completed get or CAS, and the version that it made, or none.
type reader struct{ op, version int32 }

type slot struct {
	version int32 // plus one
	hash    uint32
}

type version struct {
	value      string
	writer     int32 // an operation; none for the initial version
	seenBy     int32 // a completed operation that proves the version and its place
	prev, next int32 // versions
	kind       Kind
	chained    bool
	call, ret  int64 // of the writer
	reads      zone
}

// zone summarises operations by their earliest return and their latest call.
// It is forward if that return comes first: the operations then span the time between.
type zone struct {
	firstReturn, lastCall int64
	returner, caller      int32
}

var emptyZone = zone{math.MaxInt64, math.MinInt64, none, none}

func (z *zone) add(other zone) {
	if other.firstReturn < z.firstReturn {
		z.firstReturn = other.firstReturn
		z.returner = other.returner
	}
	if other.lastCall > z.lastCall {
		z.lastCall = other.lastCall
		z.caller = other.caller
	}
}

func (t *zoneTest) zoneOf(op int32) zone {
	return zone{t.history[op].Return, t.history[op].Call, op, op}
}

const impossible = "%s rests on a value that no order of the writes produces"

// conflict is a violation: its operations, and a format with a verb for each.
type conflict struct {
	format string
	ops    []int32
}

func conflictOf(format string, ops ...int32) *conflict { return &conflict{format, ops} }

// check returns Unknown if the test does not apply to part.
func (t *zoneTest) check(m Model, history []Op, part []int) Result {
	t.model = m
	t.history = history
	defer t.release()
	if !t.index(part) {
		return Result{Verdict: Unknown}
	}
	c := t.link()
	if c == nil {
		c = t.walkChains()
	}
	if c == nil {
		c = t.compareZones()
	}
	if c == nil {
		return Result{}
	}
	return t.explain(c, part)
}

// release drops what is the caller's, which the pool of workspaces must not keep alive.
func (t *zoneTest) release() {
	t.model = Model{}
	t.history = nil
}

// index makes a version for each write and reports whether the test applies.
func (t *zoneTest) index(part []int) bool {
	t.versions = slices.Grow(t.versions[:0], len(part)+1)
	t.readers = t.readers[:0]
	t.delimited = false
	t.add(&Op{Kind: Put, Value: t.model.Initial, Call: math.MinInt64, Return: math.MinInt64}, none)
	for _, place := range part {
		i := int32(place)
		op := &t.history[i]
		switch {
		case op.Kind == Get:
			t.readers = append(t.readers, reader{i, none})
		case op.Kind == Put, op.Kind == CAS && op.Return == Pending:
			t.add(op, i)
		case op.Kind == CAS && op.Result == op.Expect:
			t.readers = append(t.readers, reader{i, t.add(op, i)})
		case op.Kind == CAS:
			t.readers = append(t.readers, reader{i, none})
		case op.Kind == Append && op.Value != "":
			t.delimited = true
			t.delimiter = op.Value[len(op.Value)-1]
			t.add(op, i)
		default:
			return false
		}
	}
	return t.fillTable()
}

// fillTable enters each version under its value, and reports whether every value names its version alone.
func (t *zoneTest) fillTable() bool {
	const slotsPerVersion = 4 // at least, so that most probes hit at once
	size := slotsPerVersion << bits.Len(uint(len(t.versions)))
	t.table = slices.Grow(t.table[:0], size)[:size]
	clear(t.table)
	for v := range t.versions {
		value := t.versions[v].value
		startsEmpty := v == 0 && value == ""
		if t.delimited && !startsEmpty && !t.isOnePiece(value) {
			return false
		}
		s := t.slot(value)
		if s.version != 0 {
			return false
		}
		s.version = int32(v) + 1
	}
	return true
}

func (t *zoneTest) isOnePiece(value string) bool {
	return value != "" && strings.IndexByte(value, t.delimiter) == len(value)-1
}

// add makes the version that op writes.
func (t *zoneTest) add(op *Op, i int32) int32 {
	n := len(t.versions)
	t.versions = t.versions[:n+1]
	v := &t.versions[n]
	v.value = op.Value
	v.kind = op.Kind
	v.call, v.ret = op.Call, op.Return
	v.reads = emptyZone
	v.writer = i
	v.seenBy = none
	v.prev, v.next = none, none
	v.chained = false
	return int32(n)
}

var seed = maphash.MakeSeed()

func hashString(s string) uint64 { return maphash.String(seed, s) }

// slot returns the slot of value, or the free one that it would take.
func (t *zoneTest) slot(value string) *slot {
	hash := uint32(hashString(value))
	mask := uint32(len(t.table) - 1)
	for i := hash; ; i++ {
		s := &t.table[i&mask]
		if s.version == 0 {
			s.hash = hash
			return s
		}
		if s.hash == hash && t.versions[s.version-1].value == value {
			return s
		}
	}
}

// link ties each read to its version, and each version to the one that it follows.
func (t *zoneTest) link() *conflict {
	t.reached = t.reached[:0]
	for _, r := range t.readers {
		op := &t.history[r.op]
		v, c := t.see(op.Result, r.op)
		switch {
		case c != nil:
		case r.version != none:
			c = t.follow(v, r.version, r.op)
		default:
			t.versions[v].reads.add(zone{op.Return, op.Call, r.op, r.op})
		}
		if c != nil {
			return c
		}
	}
	for i := 0; i < len(t.reached); i++ {
		cas := &t.versions[t.reached[i]]
		v, c := t.see(t.history[cas.writer].Expect, cas.seenBy)
		if c == nil {
			c = t.follow(v, t.reached[i], cas.seenBy)
		}
		if c != nil {
			return c
		}
	}
	return nil
}

// see returns the version that holds value, which the operation by depends on.
func (t *zoneTest) see(value string, by int32) (int32, *conflict) {
	at := int32(none) // the version of the pieces so far
	for {
		piece := value
		if t.delimited {
			if end := strings.IndexByte(value, t.delimiter); end >= 0 {
				piece = value[:end+1]
			}
		}
		v := t.slot(piece).version - 1
		if v == none {
			return none, conflictOf(impossible, by)
		}
		made := &t.versions[v]
		switch {
		case made.kind == Append && (at != none || t.model.Initial == ""):
			if c := t.follow(max(at, 0), v, by); c != nil {
				return none, c
			}
		case made.kind == Append || at != none:
			return none, conflictOf(impossible, by)
		case made.ret == Pending && made.seenBy == none:
			made.seenBy = by
			if made.kind == CAS {
				t.reached = append(t.reached, v)
			}
		}
		at = v
		value = value[len(piece):]
		if value == "" {
			return at, nil
		}
	}
}

// follow records that version v directly follows prev, as the operation by shows.
func (t *zoneTest) follow(prev, v, by int32) *conflict {
	before, after := &t.versions[prev], &t.versions[v]
	switch {
	case after.prev == prev:
		return nil
	case after.prev != none && after.seenBy == by:
		return conflictOf("%s took effect twice, as %s shows", after.writer, by)
	case after.prev != none:
		return conflictOf("%s took effect in one place for %s and in another for %s", after.writer, after.seenBy, by)
	case before.next != none:
		after.seenBy = by
		rival := t.versions[before.next].writer
		return conflictOf("%s and %s both took effect on the same value, so one of them was lost", rival, after.writer)
	}
	before.next, after.prev = v, prev
	after.seenBy = by
	return nil
}

// walkChains checks the order within each chain and collects the chains' zones.
func (t *zoneTest) walkChains() *conflict {
	const backwards = "%s returned before %s was called, yet the values seen show the opposite order"
	t.forward, t.backward = t.forward[:0], t.backward[:0]
	for root := range t.versions {
		first := &t.versions[root]
		unseen := first.ret == Pending && first.seenBy == none
		if first.prev != none || unseen {
			continue
		}
		chain := emptyZone
		for at := int32(root); at != none; at = t.versions[at].next {
			v := &t.versions[at]
			v.chained = true
			if v.ret < chain.lastCall {
				return conflictOf(backwards, v.writer, chain.caller)
			}
			chain.add(zone{v.ret, v.call, v.writer, v.writer})
			if v.reads.firstReturn < chain.lastCall {
				return conflictOf(backwards, v.reads.returner, chain.caller)
			}
			chain.add(v.reads)
		}
		if chain.firstReturn < chain.lastCall {
			t.forward = append(t.forward, chain)
		} else {
			t.backward = append(t.backward, chain)
		}
	}
	for i := range t.versions {
		if v := &t.versions[i]; v.prev != none && !v.chained {
			return conflictOf("%s builds on a value that only its own effect leads to", v.writer)
		}
	}
	return nil
}

// compareZones looks for two chains that each precede the other: forward zones
// that overlap, or a backward zone inside a forward one.
func (t *zoneTest) compareZones() *conflict {
	slices.SortFunc(t.forward, func(a, b zone) int { return cmp.Compare(a.firstReturn, b.firstReturn) })
	for i := 1; i < len(t.forward); i++ {
		if t.forward[i].firstReturn < t.forward[i-1].lastCall {
			return t.interleaved(t.forward[i-1], t.forward[i])
		}
	}
	i := 0 // the number of forward zones that start before b's last call
	for _, b := range t.backward {
		// Histories tend to be in order of time, so the answer is usually near the last one.
		const near = 4
		starts := func(j int) bool { return t.forward[j].firstReturn >= b.lastCall }
		low, high := max(i-near, 0), min(i+near, len(t.forward))
		if low > 0 && starts(low-1) || high < len(t.forward) && !starts(high) {
			low, high = 0, len(t.forward)
		}
		i = low + sort.Search(high-low, func(j int) bool { return starts(low + j) })
		if i > 0 && b.firstReturn < t.forward[i-1].lastCall {
			return t.interleaved(t.forward[i-1], b)
		}
	}
	return nil
}

// interleaved describes chains a and b, each with a return before a call of the other.
func (t *zoneTest) interleaved(a, b zone) *conflict {
	if a.returner == none {
		return conflictOf("%s missed %s, which had returned before it was called", a.caller, b.returner)
	}
	for _, between := range [...]int32{b.returner, b.caller} {
		z := t.zoneOf(between)
		if a.firstReturn < z.lastCall && z.firstReturn < a.lastCall {
			return conflictOf("%s missed %s, which ran after %s and had returned before it was called", a.caller, between, a.returner)
		}
	}
	return conflictOf("%s returned before %s was called, and %s before %s, but an overwritten value cannot come back",
		a.returner, b.caller, b.returner, a.caller)
}

// explain words a conflict and adds the operations that prove where its writes belong.
func (t *zoneTest) explain(c *conflict, part []int) Result {
	var core []int
	var words []any
	for _, i := range c.ops {
		op := &t.history[i]
		core = append(core, int(i))
		words = append(words, t.model.cited(t.history, int(i)))
		if value, ok := op.writes(op.Return == Pending); ok {
			if by := t.versions[t.slot(value).version-1].seenBy; by != none {
				core = append(core, int(by))
			}
		}
	}
	return Result{Verdict: Fail, Witness: withSources(t.model, t.history, part, core), Reason: fmt.Sprintf(c.format, words...)}
}
