package program

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCacheKeepsWhatIsRecentOrRunning(t *testing.T) {
	c, began := cache(t.TempDir()), time.Now().Add(-time.Hour)
	var none inputs
	key := func(n int) string { return fmt.Sprint("key", n) }
	const added = keptPrograms + 5
	for n := range added {
		draft := filepath.Join(t.TempDir(), "draft")
		require.NoError(t, os.Mkdir(draft, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(draft, executable), nil, 0o755))
		p, err := c.add(key(n), none, none.digest(), draft)
		require.NoError(t, err)
		require.NoError(t, os.Chtimes(p.used.Name(), time.Time{}, began.Add(time.Duration(n)*time.Second)))
		if n == 0 {
			defer p.Release()
		} else {
			p.Release()
		}
	}
	for n := range added {
		p := c.find(key(n))
		assert.Equal(t, n == 0 || n >= added-keptPrograms, p != nil, "program %d", n)
		if p != nil {
			p.Release()
		}
	}
	entries, err := os.ReadDir(string(c))
	require.NoError(t, err)
	assert.Len(t, entries, 2*(keptPrograms+1), "a folder and a record for each")
}

func TestLeastGoIsThatOfTheModule(t *testing.T) {
	goMod, err := os.ReadFile(filepath.Join(OwnLibrary().Checkout, "go.mod"))
	require.NoError(t, err)
	assert.Regexp(t, `(?m)^go `+LeastGo+`\r?$`, string(goMod))
}
