package program

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/scenario"
)

func TestATypeErrorIsReportedWithTheMissingTarget(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	home := newHome(t, "mine")
	require.NoError(t, os.WriteFile(filepath.Join(home, "p.go"), []byte("package mine\n\nvar x = missing\n"), 0o644))
	_, err := Packages(t.Context(), Request{Sources: []scenario.Source{{Package: "mine", Module: home}}})
	assert.ErrorContains(t, err, "mine exports no target")
	assert.ErrorContains(t, err, "undefined: missing")
}
