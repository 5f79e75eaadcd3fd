package program

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/scenario"
)

// findMain returns the package that a target file in some folder names: by a folder, or by an import path.
func findMain(dir, written string) (scenario.Source, error) {
	folder := written
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(dir, written)
	}
	info, err := os.Stat(folder)
	exists := err == nil
	switch {
	case exists && info.IsDir() && (isFolder(written) || checkGoFiles(folder) == nil):
		return sourceOf(resolved(folder), folder)
	case exists && strings.HasSuffix(written, ".go"):
		return scenario.Source{}, fmt.Errorf("%s is a file; name the folder of its package", written)
	case isFolder(written):
		return scenario.Source{}, fmt.Errorf("there is no folder %s; name that of a main package, from the target file's own", folder)
	}
	return sourceOf(written, dir)
}

// A Main is a main package, as it is built in its own module to run on the simulated kernel.
type Main struct {
	// Overlay begins as that of GOFLAGS.
	Overlay overlay.Files

	pkg   string
	tool  gotool.Tool
	cache cache
}

// NewMain prepares the builds of a package, as it is written in a target file in some folder. Elsewhere is as in a [Request].
func NewMain(ctx context.Context, dir, written string, elsewhere bool) (*Main, error) {
	source, err := findMain(dir, written)
	if err != nil {
		return nil, err
	}
	t, files, err := findTool(ctx, source.Module, append(platform(elsewhere), "CGO_ENABLED=0")...)
	if err != nil {
		return nil, err
	}
	// Nothing about the folder or the checkout gets into the program, so every copy of the source gives the same one.
	t.Flags = t.Flags.Without("race", "msan", "asan", "buildmode").Set("trimpath", "true").Set("buildvcs", "false").Set("pgo", "off")
	t.Flags = t.Flags.Set("asmflags", overlay.KernelAsmflags)
	if t.Flags.Value("ldflags") == "" {
		t.Flags = t.Flags.Set("ldflags", "-w") // Stacks need no DWARF, and writing it is much of the link.
	}
	mains, err := gotool.Cache("mains")
	return &Main{Overlay: files, pkg: source.Package, tool: t, cache: cache(mains)}, err
}

// Cached returns the program from the cache. If it is not there, it calls building, and builds it.
func (m *Main) Cached(ctx context.Context, building func()) (*Program, error) {
	return m.cache.obtain(ctx, m, building)
}

// Packages returns all the packages of the program.
func (m *Main) Packages(ctx context.Context, scratch string) (gotool.Packages, error) {
	packages, err := list(ctx, m.tool, m.Overlay, scratch, m.pkg)
	if err != nil {
		return nil, err
	}
	if name := packages[len(packages)-1].Name; name != "main" {
		return nil, fmt.Errorf("%s is not a main package, but package %s; name the one that has func main", m.pkg, name)
	}
	return packages, nil
}

// Write builds the program into a file, and leaves the cache as it is.
func (m *Main) Write(ctx context.Context, scratch, path string) error {
	files, err := m.Overlay.WithKernel(m.tool)
	if err != nil {
		return err
	}
	return goBuild(ctx, m.tool, files, scratch, "-o", path, m.pkg)
}

func (m *Main) key() string {
	t := m.tool
	t.Env = nil // Its effect is in Codegen, so a build for elsewhere that is like one for here is not made again.
	return keyOf(m.pkg, t, m.Overlay)
}

func (m *Main) plan(ctx context.Context) (*plan, error) {
	packages, err := m.Packages(ctx, m.cache.work())
	if err != nil {
		return nil, err
	}
	p := new(plan)
	p.inputs.addPackages(packages, m.tool)
	p.inputs.addOverlay(m.Overlay)
	_, err = p.inputs.addHome(ctx, m.tool)
	return p, err
}

func (m *Main) compile(ctx context.Context, _ *plan, path string) error {
	return m.Write(ctx, m.cache.work(), path)
}
