package gotool

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Failure is a go command that did not succeed. Unlike other errors it may take several lines, as a compiler's do.
type Failure struct {
	Lines []string
}

func (f *Failure) Error() string { return strings.Join(f.Lines, "\n") }

var relativeSource = regexp.MustCompile(`^\.\.?[/\\][^:]+|^\w[^:\s]*\.go:`)

func newFailure(cmd *exec.Cmd, complaints string, err error) *Failure {
	f := new(Failure)
	for line := range strings.Lines(complaints) {
		if strings.HasPrefix(line, "go: downloading ") {
			continue
		}
		// The go command names files from its own folder, which is not the reader's.
		line = relativeSource.ReplaceAllStringFunc(line, func(path string) string { return filepath.Join(cmd.Dir, path) })
		f.Lines = append(f.Lines, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	if f.Lines == nil {
		f.Lines = []string{fmt.Sprintf("go %s: %v", strings.Join(cmd.Args[1:], " "), err)}
	}
	return f
}
