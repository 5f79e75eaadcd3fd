package simtest_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each block of Go in the manual names the file that it is from, and that file is compiled and run by other tests.
func TestTheManualQuotesRealCode(t *testing.T) {
	manual, err := os.ReadFile("../docs/your-protocol.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)<!-- from (\\S+) -->\n```go\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	require.NotEmpty(t, blocks)
	assert.Len(t, blocks, strings.Count(string(manual), "```go"), "a block names no file")
	for _, block := range blocks {
		source, err := os.ReadFile(filepath.Join("..", block[1]))
		require.NoError(t, err)
		assert.True(t, strings.Contains(string(source), block[2]), "%s does not have:\n%s", block[1], block[2])
	}
}
