package program

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
)

// inputs are the places that a build reads and that can change. They name folders and patterns,
// and not only the files that are there now, so that a new file counts as a change too.
type inputs struct {
	Files    []string
	Packages []packageInput
}

type packageInput struct {
	Dir    string
	Embeds []string // the patterns of go:embed
}

// The go command takes files with these endings for a package's source. Others, such as saved scenarios, cause no new build.
var sourceExtensions = []string{
	".go", ".s", ".S", ".sx", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m",
	".f", ".F", ".for", ".f90", ".swig", ".swigcxx", ".syso",
}

func (in *inputs) addFile(path string) {
	if path != "" && !slices.Contains(in.Files, path) {
		in.Files = append(in.Files, path)
	}
}

// addHome notes the files that choose the versions of a tool's module, and returns the go.mod files among them.
func (in *inputs) addHome(ctx context.Context, t gotool.Tool) (modFiles []string, err error) {
	modFiles, err = t.ModFiles(ctx)
	for _, file := range modFiles {
		in.addFile(file)
	}
	in.addFile(t.GoWork)
	in.addFile(filepath.Join(filepath.Dir(cmp.Or(t.GoWork, t.GoMod)), "vendor", "modules.txt"))
	return modFiles, err
}

func (in *inputs) addOverlay(files overlay.Files) {
	for _, replacement := range slices.Sorted(maps.Values(files)) {
		in.addFile(replacement)
	}
}

func (in *inputs) addPackages(packages gotool.Packages, t gotool.Tool) {
	for _, p := range packages {
		_, downloaded := gotool.Below(t.ModuleCache, p.Dir)
		if p.Module == nil || downloaded {
			continue
		}
		in.Packages = append(in.Packages, packageInput{p.Dir, p.EmbedPatterns})
		// A new go.mod on the way up would take the package out of its module.
		for dir := p.Dir; len(dir) > len(p.ModuleDir()); dir = filepath.Dir(dir) {
			in.addFile(filepath.Join(dir, "go.mod"))
		}
		in.addFile(filepath.Join(p.ModuleDir(), "go.mod"))
	}
}

// digest hashes what the inputs hold now. It reads the contents, since a size and a time can outlast an edit.
// A file that cannot be read counts by its error: if it matters, the build will say so.
func (in *inputs) digest() string {
	hash := sha256.New()
	for _, path := range in.Files {
		hashFile(hash, path)
	}
	for _, p := range in.Packages {
		entries, err := os.ReadDir(p.Dir)
		fmt.Fprintln(hash, p.Dir, err)
		for _, entry := range entries {
			if name := entry.Name(); slices.Contains(sourceExtensions, filepath.Ext(name)) && !strings.HasSuffix(name, "_test.go") {
				hashFile(hash, filepath.Join(p.Dir, name))
			}
		}
		for _, pattern := range p.Embeds {
			hashEmbedded(hash, p.Dir, strings.TrimPrefix(pattern, "all:"))
		}
	}
	return shortSum(hash.Sum(nil))
}

func hashEmbedded(hash io.Writer, dir, pattern string) {
	tree := os.DirFS(dir)
	matches, _ := fs.Glob(tree, pattern) // The go command has accepted the pattern.
	for _, match := range matches {
		err := fs.WalkDir(tree, match, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				hashFile(hash, filepath.Join(dir, path))
			}
			return err
		})
		fmt.Fprintln(hash, match, err)
	}
}

func hashFile(hash io.Writer, path string) {
	data, err := os.ReadFile(path)
	fmt.Fprintln(hash, path, len(data), err)
	_, _ = hash.Write(data) // A hash takes anything.
}

func shortSum(sum []byte) string { return fmt.Sprintf("%x", sum[:12]) }
