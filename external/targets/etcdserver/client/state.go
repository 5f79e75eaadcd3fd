package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
)

// An entry is all that etcd keeps for a key. A deletion is an entry with no version.
type entry struct {
	key, value                 string
	created, modified, version int64
	lease                      int64
}

func entryOf(kv *mvccpb.KeyValue) entry {
	return entry{string(kv.Key), string(kv.Value), kv.CreateRevision, kv.ModRevision, kv.Version, kv.Lease}
}

func entriesOf(kvs ...*mvccpb.KeyValue) (entries []entry) {
	for _, kv := range kvs {
		if kv != nil {
			entries = append(entries, entryOf(kv))
		}
	}
	return entries
}

func (e entry) isDeletion() bool { return e.version == 0 }

func (e entry) String() string {
	if e.isDeletion() {
		return fmt.Sprintf("%s deleted@%d", e.key, e.modified)
	}
	text := fmt.Sprintf("%s=%s@%d(v%d since %d", e.key, strings.TrimRight(e.value, padding), e.modified, e.version, e.created)
	if e.lease != 0 {
		text += fmt.Sprint(", lease ", e.lease)
	}
	return text + ")"
}

func byKey(a, b entry) int { return strings.Compare(a.key, b.key) }

// A span is a range of keys as etcd writes it: with no end it is one key, and with the end "\x00" it has none.
type span struct{ key, end string }

var everything = span{"\x00", "\x00"}

func spanOf(key, end []byte) span { return span{string(key), string(end)} }

func (s span) has(key string) bool {
	if s.end == "" {
		return key == s.key
	}
	return key >= s.key && (key < s.end || s.end == everything.end)
}

// A state is the store at one revision.
type state map[string]entry

func stateOf(kvs []*mvccpb.KeyValue) state {
	s := state{}
	for _, kv := range kvs {
		s[string(kv.Key)] = entryOf(kv)
	}
	return s
}

func (s state) within(keys span) (entries []entry) {
	for key, e := range s {
		if keys.has(key) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, byKey)
	return entries
}

// without returns the entries that the other state does not have.
func (s state) without(other state) []entry {
	return slices.DeleteFunc(s.within(everything), func(e entry) bool { return other[e.key] == e })
}

func (s state) put(key, value []byte, lease, revision int64) {
	old, exists := s[string(key)]
	if !exists {
		old.created = revision
	}
	s[string(key)] = entry{string(key), string(value), old.created, revision, old.version + 1, lease}
}

func (s state) delete(keys span) {
	maps.DeleteFunc(s, func(key string, _ entry) bool { return keys.has(key) })
}

// changesSince returns what the revision of s has done to the state before it, by key.
func (s state) changesSince(before state, revision int64) []entry {
	changes := s.without(before)
	for key := range before {
		if _, stays := s[key]; !stays {
			changes = append(changes, entry{key: key, modified: revision})
		}
	}
	slices.SortFunc(changes, byKey)
	return changes
}

// meets evaluates the conditions of a transaction, each of which is about one key.
func (s state) meets(conditions []*pb.Compare) bool {
	for _, c := range conditions {
		e, exists := s[string(c.Key)]
		var order int64
		switch c.Target {
		case pb.Compare_VALUE:
			if !exists {
				return false
			}
			order = int64(strings.Compare(e.value, string(c.GetValue())))
		case pb.Compare_VERSION:
			order = e.version - c.GetVersion()
		case pb.Compare_CREATE:
			order = e.created - c.GetCreateRevision()
		case pb.Compare_MOD:
			order = e.modified - c.GetModRevision()
		case pb.Compare_LEASE:
			order = e.lease - c.GetLease()
		}
		if !satisfies(order, c.Result) {
			return false
		}
	}
	return true
}

func satisfies(order int64, wanted pb.Compare_CompareResult) bool {
	switch wanted {
	case pb.Compare_LESS:
		return order < 0
	case pb.Compare_GREATER:
		return order > 0
	case pb.Compare_NOT_EQUAL:
		return order != 0
	}
	return order == 0
}
