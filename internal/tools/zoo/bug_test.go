package zoo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/tools/zoo"
)

const bugFile = "target: toy\nfile: toy.go\nfind: |\n  a\n  b\nreplace: |\n  c\n"

// plant loads a bug by a name, and plants it in a source.
func plant(t *testing.T, name, bug, source string) (string, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "toy-lost-vote.yaml"), []byte(bug), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "toy.go"), []byte(source), 0o644))
	bugs, err := zoo.Load(dir, name)
	if err != nil {
		return "", err
	}
	planted, err := bugs[0].Plant(dir)
	return string(planted), err
}

func TestAnEditIsMadeWhateverTheLineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		planted, err := plant(t, "Lost-Vote", strings.ReplaceAll(bugFile, "\n", end), strings.ReplaceAll("x\na\nb\ny\n", "\n", end))
		require.NoError(t, err)
		require.Equal(t, "x\nc\ny\n", planted)
	}
}

func TestAMistakeIsNamed(t *testing.T) {
	for _, c := range []struct{ name, bug, source, want string }{
		{"toy-lost-vot", bugFile, "a\nb\n", `did you mean "toy-lost-vote"?`},
		{"lost-vote", "", "a\nb\n", "a bug needs target, file and find"},
		{"lost-vote", bugFile + "replce: d\n", "a\nb\n", "line 8: field replce not found"},
		{"lost-vote", bugFile, "a\n", "is there 0 times"},
		{"lost-vote", bugFile, "a\nb\na\nb\n", "is there 2 times"},
	} {
		_, err := plant(t, c.name, c.bug, c.source)
		require.ErrorContains(t, err, c.want)
	}
}
