//go:build unix

package atomicfile_test

import (
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info.Mode()
}

func TestANewFileHonoursTheUmaskAndAnOldOneKeepsItsMode(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	require.NoError(t, atomicfile.Write("file", []byte("new")))
	assert.Equal(t, fs.FileMode(0o640), modeOf(t, "file"))

	for _, mode := range []fs.FileMode{0o600, 0o666, 0o755, 0o444} {
		require.NoError(t, os.Chmod("file", mode))
		require.NoError(t, atomicfile.Write("file", []byte(mode.String())))
		assert.Equal(t, mode, modeOf(t, "file"))
		data, err := os.ReadFile("file")
		require.NoError(t, err)
		assert.Equal(t, mode.String(), string(data))
	}
	require.NoError(t, atomicfile.Probe("."))
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 1, "no draft is left")
}

func TestWriteFollowsLinksAsTheSystemDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("deep/er", 0o755))
	require.NoError(t, os.Symlink("deep/er", "door"))
	require.NoError(t, os.Symlink("door/../file", "dangling"))
	require.NoError(t, atomicfile.Write("dangling", []byte("new")))
	assert.FileExists(t, "deep/file")
	assert.Equal(t, fs.ModeSymlink, modeOf(t, "dangling").Type())

	require.NoError(t, os.Symlink("circle", "circle"))
	assert.EqualError(t, atomicfile.Write("circle", nil), "cannot write circle: its links lead in a circle")
	assert.EqualError(t, atomicfile.Write("no/file", nil), "cannot write no/file: there is no folder no")
}
