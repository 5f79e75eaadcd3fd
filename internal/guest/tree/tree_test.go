package tree

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPatternFitsAPathOrAFolderAboveIt(t *testing.T) {
	for pattern, fits := range map[string]bool{
		"": true, ".": true, "*.wal": true, "wal": true, "data": true, "data/wal": true, "./data/*/": true, "data/wal/0.wal": true,
		"*.db": false, "wa": false, "wal/0.wal": false, "data/0.wal": false,
	} {
		assert.Equal(t, fits, Matches(pattern, "data/wal/0.wal"), pattern)
	}
}
