package sim

// Messages is what the simulator may know of a protocol's messages. Every field is optional.
type Messages struct {
	// Type returns a constant name such as "AppendEntries". The default is the name of the Go type.
	Type func(message any) string
	// Describe returns a message's contents in a few words. The default prints its fields.
	Describe func(message any) string
	// Contents says what a message carries, so that the story of a disagreement can quote those that matter.
	Contents func(message any) Contents
	// Clone copies a message. It is needed if receivers change what they receive.
	Clone func(message any) any
	// Digest hashes what a message says, for the audit, which compares it on arrival and between runs. The default
	// reads all its fields, so it is needed only if some may differ, such as a cached hash or a random signature.
	Digest func(message any) uint64
	// Recode encodes a message for the wire and decodes it again. Some seeds send every message through it.
	Recode func(message any) (any, error)
}

// Contents is what a message says about the entries that nodes agree on.
type Contents struct {
	// Entries has the digest, as given to [Env.Committed], of each entry that the message holds, as a proposal does.
	// A vote, which only names an entry, holds none.
	Entries []uint64
	// Handover says that the message tells a new leader what to keep from earlier epochs, as PBFT's ViewChange does.
	Handover bool
}
