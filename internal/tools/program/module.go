package program

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
)

// LeastGo is the go line of quorumsim's go.mod. The go command raises it if another module asks for more.
const LeastGo = "1.26.0"

// A module is the go.mod and go.sum that are written for one build. The go command fills in what package cli needs.
type module struct {
	path    string
	require map[string]string        // versions, by path
	replace map[string]gotool.Module // by path, for any version
	sums    []byte
}

func newModule(path string, supplies map[string]supply) *module {
	m := &module{path: path, require: map[string]string{}, replace: map[string]gotool.Module{}}
	for supplied, s := range supplies {
		m.require[supplied] = "v0.0.0"
		m.replace[supplied] = s.replacement
		m.sums = append(m.sums, s.sums...)
		m.trust(filepath.Join(s.dir, "go.sum"))
	}
	return m
}

// trust adds the lines of a go.sum, if there is one, so that no checksum database need be asked about them.
func (m *module) trust(file string) {
	sums, _ := os.ReadFile(file)
	m.sums = slices.Concat(m.sums, sums, []byte("\n"))
}

func (m *module) goMod() []byte {
	goMod := fmt.Appendf(nil, "module %s\n\ngo %s\n\n", m.path, LeastGo)
	for _, path := range slices.Sorted(maps.Keys(m.require)) {
		goMod = fmt.Appendf(goMod, "require %s %s\n", path, m.require[path])
	}
	for _, path := range slices.Sorted(maps.Keys(m.replace)) {
		goMod = fmt.Appendf(goMod, "replace %s => %q %s\n", path, m.replace[path].Path, m.replace[path].Version)
	}
	return goMod
}

// settle writes the module in a tool's folder, has the go command complete it for a package, and lists that package.
func (m *module) settle(ctx context.Context, t gotool.Tool, files overlay.Files, pkg string) (gotool.Packages, error) {
	if err := os.WriteFile(filepath.Join(t.Dir, "go.mod"), m.goMod(), 0o644); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(t.Dir, "go.sum"), m.sums, 0o644); err != nil {
		return nil, err
	}
	t.Flags = t.Flags.Set("mod", "mod")
	return list(ctx, t, files, t.Dir, pkg)
}

func list(ctx context.Context, t gotool.Tool, files overlay.Files, scratch, pkg string) (gotool.Packages, error) {
	t, err := files.OutsideModuleCache(t).Apply(ctx, t, scratch)
	if err != nil {
		return nil, err
	}
	return t.List(ctx, pkg)
}

// modulePath returns a path for the program's module from which the packages can be imported, an internal one included.
func modulePath(packages []string) string {
	const name = "quorumsim-program"
	for _, pkg := range packages {
		if slices.Contains(strings.Split(pkg, "/"), "internal") {
			return pkg + "/" + name
		}
	}
	return name
}
