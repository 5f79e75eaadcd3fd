package distill

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/scenario"
)

var notInFileNames = regexp.MustCompile(`[^\w.-]+`)

// FileStem returns a name with nothing in it that a file's name cannot have.
func FileStem(name string) string { return notInFileNames.ReplaceAllString(name, "_") }

// stemOf returns the path of a failure's file, without its number and extension.
func stemOf(dir string, t *scenario.Target, check string, seed uint64) string {
	return filepath.Join(dir, FileStem(fmt.Sprintf("%.60s-%.60s-%d", t.Name, check, seed)))
}

// numbered returns STEM.yaml for the first file of a stem, and then STEM-2.yaml and so on.
func numbered(stem string, number int) string {
	if number == 1 {
		return stem + ".yaml"
	}
	return fmt.Sprintf("%s-%d.yaml", stem, number)
}

// Save writes a failure's scenario into a folder, which it makes if need be, and returns the file's path.
// A failure that has no scenario has no file.
func Save(t *scenario.Target, f *explore.Failure, dir string) (string, error) {
	if f.Scenario == nil {
		return "", nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return SaveBeside(stemOf(dir, t, f.Check, f.Seed), scenario.Marshal(t, f.Scenario))
}

// SaveBeside writes a scenario file as STEM.yaml or, if a different one is there, as STEM-2.yaml and so on.
func SaveBeside(stem string, data []byte) (string, error) {
	for number := 1; ; number++ {
		path := numbered(stem, number)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, atomicfile.Write(path, data)
		}
		if err != nil {
			return path, err
		}
		if !info.Mode().IsRegular() {
			continue // A link may lead to where another output will be, and reading a pipe never ends.
		}
		old, err := os.ReadFile(path)
		if err == nil && bytes.Equal(old, data) {
			return path, nil
		}
	}
}
