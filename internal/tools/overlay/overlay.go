package overlay

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// added holds the files that join the standard library, by their paths below GOROOT/src.
//
//go:embed all:_goroot
var added embed.FS

// sources returns every file that the overlay replaces or adds, by its path below src.
func sources(src fs.FS) (map[string]string, error) {
	files := map[string]string{}
	for _, e := range patch {
		source, seen := files[e.file]
		if !seen {
			stock, err := fs.ReadFile(src, e.file)
			if err != nil {
				return nil, err
			}
			source = string(stock)
		}
		var err error
		if files[e.file], err = e.apply(source); err != nil {
			return nil, err
		}
	}
	err := fs.WalkDir(added, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := added.ReadFile(path)
		files[strings.TrimPrefix(path, "_goroot/")] = string(source)
		return err
	})
	return files, err
}

// An overlay is an entry of the cache.
type overlay struct {
	file   string // for the -overlay flag
	goroot string // the GOROOT to which it applies
}

// prepare returns the toolchain's overlay, which it writes to the cache unless it is there.
// An entry is named by its content and appears whole, so commands can share the cache.
func (t toolchain) prepare(cache string) (overlay, error) {
	files, err := sources(os.DirFS(filepath.Join(t.GOROOT, "src")))
	if err != nil {
		return overlay{}, fmt.Errorf("the runtime of %s in %s is not as released: %w", t.GOVERSION, t.GOROOT, err)
	}
	sum := sha256.Sum256(fmt.Append(nil, t.GOROOT, t.downloaded(), files))
	dir := filepath.Join(cache, fmt.Sprintf("%x", sum[:8]))
	o := overlay{file: filepath.Join(dir, "overlay.json"), goroot: t.GOROOT}
	if t.downloaded() {
		// The go command refuses to overlay a path in the module cache, but not a link to it.
		o.goroot = filepath.Join(dir, "goroot")
	}
	if exists(o.file) {
		return o, nil
	}

	if err := os.MkdirAll(cache, 0o755); err != nil {
		return overlay{}, err
	}
	draft, err := os.MkdirTemp(cache, "draft")
	if err != nil {
		return overlay{}, err
	}
	defer os.RemoveAll(draft)
	if t.downloaded() {
		if err := os.Symlink(t.GOROOT, filepath.Join(draft, "goroot")); err != nil {
			return overlay{}, err
		}
	}
	replace := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		name := strings.ReplaceAll(path, "/", "-")
		if err := os.WriteFile(filepath.Join(draft, name), []byte(files[path]), 0o644); err != nil {
			return overlay{}, err
		}
		replace[filepath.Join(o.goroot, "src", path)] = filepath.Join(dir, name)
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return overlay{}, err
	}
	if err := os.WriteFile(filepath.Join(draft, filepath.Base(o.file)), index, 0o644); err != nil {
		return overlay{}, err
	}
	if err := os.Rename(draft, dir); err != nil && !exists(o.file) {
		return overlay{}, err
	}
	return o, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
