package hashicorp

import (
	"testing"

	"github.com/hashicorp/raft"
	"github.com/stretchr/testify/assert"
)

func TestALogIsDescribedAsRunsOfOneTerm(t *testing.T) {
	log := []*raft.Log{nil, {Index: 1, Term: 1}, {Index: 2, Term: 2}, {Index: 3, Term: 2}, nil, {Index: 5, Term: 2}}
	assert.Equal(t, []string{"1@1", "2..3@2", "5@2"}, describeEntries(log))
}
