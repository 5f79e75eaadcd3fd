package dbft

import (
	"testing"

	"github.com/nspcc-dev/dbft"
	"github.com/stretchr/testify/assert"
)

func TestOnlyProposalsAndServedBlocksHoldEntries(t *testing.T) {
	b := &block{height: 3, header: prepareRequest{nonce: 7}}
	committedAs := []uint64{uint64(b.Hash())}

	proposal := &payload{kind: dbft.PrepareRequestType, height: b.height, body: b.header}
	assert.Equal(t, committedAs, contents(proposal).Entries)
	assert.Contains(t, proposal.String(), b.Hash().String())
	assert.Equal(t, committedAs, contents(blocks{b}).Entries)

	vote := &payload{kind: dbft.CommitType, height: b.height, body: key(0).commit(b.Hash())}
	assert.Empty(t, contents(vote).Entries)
}
