package overlay

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// added holds the files that join the standard library, by their paths below GOROOT/src.
//
//go:embed all:_goroot
var added embed.FS

// sources makes some edits, and returns the files that they change together with some others, by their paths below src.
func sources(src fs.FS, others map[string]string, edits []edit) (map[string]string, error) {
	files := maps.Clone(others)
	for _, e := range edits {
		source, seen := files[e.file]
		if !seen {
			stock, err := fs.ReadFile(src, e.file)
			if err != nil {
				return nil, err
			}
			source = string(stock)
		}
		edited, err := e.apply(source)
		if err != nil {
			return nil, err
		}
		files[e.file] = edited
	}
	return files, nil
}

// runtimeCache is the folder of the cache that holds the patched files.
const runtimeCache = "runtime"

// NeedsRuntime reports whether a program of these packages hosts goroutines, and so needs the deterministic runtime.
func NeedsRuntime(packages gotool.Packages) bool {
	return packages.Has(traceback.Module + "/sim/bubble")
}

// RuntimeDigest names the patch, so that a program that was built with another is not taken for one with this.
func RuntimeDigest() string {
	hash := sha256.New()
	fmt.Fprint(hash, patch, programPatch("amd64"), kernelSources())
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// WithRuntime returns the files together with those of a toolchain's deterministic runtime.
func (f Files) WithRuntime(t gotool.Tool) (Files, error) {
	return f.withPatch(t, sourcesIn(added, "_goroot"), patch)
}

func (f Files) withPatch(t gotool.Tool, others map[string]string, edits []edit) (Files, error) {
	// A version may go on after a space, with the experiments that it was built with.
	release, _, _ := strings.Cut(t.Version, " ")
	if !slices.Contains(releases, version.Lang(release)) {
		return nil, fmt.Errorf("the deterministic runtime supports %s, not %s; choose one as in GOTOOLCHAIN=%s.0",
			strings.Join(releases, " and "), t.Version, releases[len(releases)-1])
	}
	src := filepath.Join(t.Root, "src")
	patched, err := sources(os.DirFS(src), others, edits)
	if err != nil {
		return nil, fmt.Errorf("the runtime of %s in %s is not as released: %w", t.Version, t.Root, err)
	}
	dir, err := keep(patched)
	if err != nil {
		return nil, err
	}
	all := Files{}
	maps.Copy(all, f)
	for _, path := range slices.Sorted(maps.Keys(patched)) {
		stock := filepath.Join(src, path)
		if _, taken := f[stock]; taken {
			return nil, fmt.Errorf("your overlay replaces %s, and so does the deterministic runtime", stock)
		}
		all[stock] = filepath.Join(dir, flatName(path))
	}
	return all, nil
}

func flatName(path string) string { return strings.ReplaceAll(path, "/", "-") }

// keep returns a folder of the cache that holds some files.
// It is named by their content and appears whole, so commands can share it.
func keep(files map[string]string) (string, error) {
	cache, err := gotool.Cache(runtimeCache)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, shortHash(fmt.Sprint(files)))
	if exists(dir) {
		return dir, nil
	}
	draft, err := os.MkdirTemp(cache, "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	for path, source := range files {
		if err := os.WriteFile(filepath.Join(draft, flatName(path)), []byte(source), 0o644); err != nil {
			return "", err
		}
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, nil
}

func shortHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%x", sum[:8])
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
