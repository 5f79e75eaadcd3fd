package dbft

import "fmt"

// The messages besides consensus payloads and clients' requests.
type (
	getTransactions []hash
	transactions    []transaction
	getBlocks       struct{ after uint32 }
	blocks          []*block
	// A receipt tells a client the result of its request.
	receipt struct {
		seq    uint64
		result string
	}
)

func (r receipt) String() string { return fmt.Sprintf("#%d %q", r.seq, r.result) }

func messageType(message any) string {
	switch m := message.(type) {
	case *payload:
		return m.kind.String()
	case getTransactions:
		return "GetTransactions"
	case transactions:
		return "Transactions"
	case getBlocks:
		return "GetBlocks"
	case blocks:
		return "Blocks"
	}
	return "Receipt"
}
