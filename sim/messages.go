package sim

// Messages is what the simulator may know of a protocol's messages. Every field is optional.
type Messages struct {
	// Type returns a constant name such as "AppendEntries". The default is the name of the Go type.
	Type func(message any) string
	// Describe returns a message's contents in a few words. The default prints its fields.
	Describe func(message any) string
	// Clone copies a message. It is needed if receivers change what they receive.
	Clone func(message any) any
	// Digest hashes what a message says, for the audit, which compares it on arrival and between runs. The default
	// reads all its fields, so it is needed only if some may differ, such as a cached hash or a random signature.
	Digest func(message any) uint64
	// Recode encodes a message for the wire and decodes it again. Some seeds send every message through it.
	Recode func(message any) (any, error)
}
