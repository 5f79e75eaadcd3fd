package simtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/targetfile"
)

func TestWholePrograms(t *testing.T) {
	target, err := targetfile.Load("../cli/internal/store/store.yaml")
	require.NoError(t, err)
	if target.Unavailable != nil {
		t.Skip(target.Unavailable)
	}
	simtest.Fuzz(t, target, simtest.Config{Seeds: "1..20"})

	unsynced := simtest.Pins{Options: map[string]string{"sync": "false"}}
	failure := simtest.Find(t, target, simtest.Config{Seeds: "1..2000", Pins: unsynced})
	assert.Equal(t, checkers.Linearizability, failure.Check)
	assert.NotNil(t, failure.Shrunk)
}
