package overlay

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// Files maps the path of a file to that of its replacement, or to nothing if it is to be left out. All paths are absolute.
type Files map[string]string

// An index is the file that the -overlay flag names.
type index struct{ Replace Files }

// Take returns the files of the overlay in a tool's GOFLAGS, and the tool without it.
func Take(t gotool.Tool) (Files, gotool.Tool, error) {
	files := Files{}
	path := t.Flags.Value("overlay")
	t.Flags = t.Flags.Without("overlay")
	if path == "" {
		return files, t, nil
	}
	return files, t, files.read(t, path)
}

// read adds the files of an index.
func (f Files) read(t gotool.Tool, path string) error {
	data, err := os.ReadFile(t.Abs(path))
	if err != nil {
		return fmt.Errorf("cannot read the overlay: %w", err)
	}
	var listed index
	if err := json.Unmarshal(data, &listed); err != nil {
		return fmt.Errorf(`the overlay %s is not of the form {"Replace": {"FILE": "REPLACEMENT"}}: %w`, path, err)
	}
	for file, replacement := range listed.Replace {
		switch {
		case replacement == "":
			f[t.Abs(file)] = ""
		case !isOfRuntime(replacement):
			f[t.Abs(file)] = t.Abs(replacement)
		}
	}
	return nil
}

// isOfRuntime recognises a file that a `simrun go` around this command has put in. It is put in anew if it is needed.
func isOfRuntime(replacement string) bool {
	cache := filepath.Dir(filepath.Dir(replacement))
	return filepath.Base(cache) == runtimeCache && filepath.Base(filepath.Dir(cache)) == "quorumsim"
}

// Source returns the file that the go command reads for a path.
func (f Files) Source(path string) string {
	if replacement, replaced := f[path]; replaced {
		return replacement
	}
	return path
}

// Apply returns a tool that builds with the files. That holds for as long as what it writes in the scratch folder is there.
func (f Files) Apply(ctx context.Context, t gotool.Tool, scratch string) (gotool.Tool, error) {
	if len(f) == 0 {
		return t, nil
	}
	linked, t, err := f.leaveModuleCache(ctx, t, scratch)
	if err != nil {
		return t, err
	}
	return linked.Offer(t, scratch)
}

// Offer puts the files in a tool's GOFLAGS as they are, for [Take] to find.
func (f Files) Offer(t gotool.Tool, scratch string) (gotool.Tool, error) {
	data, err := json.Marshal(index{f})
	if err != nil {
		return t, err
	}
	path, err := write(scratch, data)
	t.Flags = t.Flags.Set("overlay", path)
	return t, err
}

// Put replaces a file by some contents, which it keeps in a scratch folder.
func (f Files) Put(scratch, file string, contents []byte) error {
	path, err := write(scratch, contents)
	f[file] = path
	return err
}

func write(scratch string, contents []byte) (string, error) {
	path := filepath.Join(scratch, shortHash(string(contents))+".overlay")
	return path, os.WriteFile(path, contents, 0o644)
}
