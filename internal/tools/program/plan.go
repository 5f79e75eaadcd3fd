package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/scenario"
)

// A plan is a program that is ready to be compiled.
type plan struct {
	packages gotool.Packages
	files    overlay.Files
	inputs   inputs
}

// plan writes the program's module. The caller holds the cache's lock.
func (b *builder) plan(ctx context.Context) (*plan, error) {
	p := &plan{files: maps.Clone(b.Overlay)}
	listed, supplies, err := b.survey(ctx)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, source := range b.Sources {
		paths = append(paths, source.Package)
	}
	m := newModule(modulePath(paths), supplies)
	library, err := b.tool.ReadManifest(ctx, "mod", filepath.Join(supplies[rootModule].dir, "go.mod"))
	if err != nil {
		return nil, err
	}
	pins := pinner{
		module: m, moduleCache: b.tool.ModuleCache, shared: library.Require,
		files: p.files, scratch: b.tool.Dir, askedBy: map[string]string{},
	}
	var exports []export
	for _, source := range b.Sources {
		e, err := exportOf(source, listed[source], b.Overlay)
		if errors.Is(err, errNoTarget) && source.Module != "" {
			return nil, errors.Join(err, b.compileAlone(ctx, source, listed[source]))
		}
		if err != nil {
			return nil, err
		}
		exports = append(exports, e)
		if err := pins.pin(listed[source]); err != nil {
			return nil, err
		}
		if err := b.adoptHome(ctx, source.Module, m, &p.inputs); err != nil {
			return nil, err
		}
	}
	var main bytes.Buffer
	if err := mainTemplate.Execute(&main, exports); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(b.tool.Dir, "main.go"), main.Bytes(), 0o644); err != nil {
		return nil, err
	}
	p.packages, err = m.settle(ctx, b.tool, p.files, ".")
	if err != nil {
		return nil, err
	}
	p.inputs.addPackages(p.packages[:len(p.packages)-1], b.tool) // The last is the main that was just written.
	p.inputs.addOverlay(b.Overlay)
	return p, nil
}

// survey lists each source as its own module builds it, and gets quorumsim's modules.
func (b *builder) survey(ctx context.Context) (map[scenario.Source]gotool.Packages, map[string]supply, error) {
	listed := map[scenario.Source]gotool.Packages{}
	library, external := b.Library, false
	for _, source := range b.Sources {
		if source.Module == "" {
			external = external || within(externalModule, source.Package)
			continue
		}
		packages, err := list(ctx, b.homes[source.Module], b.Overlay, b.tool.Dir, source.Package)
		if err != nil {
			return nil, nil, err
		}
		listed[source] = packages
		external = external || packages.Of(externalModule) != nil
		theirs := libraryOf(packages)
		library = cmp.Or(library, theirs)
		if theirs != library && theirs != (Library{}) && b.Notify != nil {
			b.Notify(fmt.Sprintf("%s is built with simrun's own quorumsim (%s); its module has another (%s)",
				source.Package, library, theirs))
		}
	}
	// quorumsim is fetched, and its own targets are listed, in a module that requires nothing else.
	bare := b.tool
	bare.Dir = filepath.Join(b.tool.Dir, "bare")
	if err := makeEmptyModule(bare.Dir); err != nil {
		return nil, nil, err
	}
	supplies, err := library.supplies(ctx, bare, external)
	if err != nil {
		return nil, nil, err
	}
	for _, source := range b.Sources {
		if source.Module != "" {
			continue
		}
		packages, err := newModule("bare", supplies).settle(ctx, bare, b.Overlay, source.Package)
		if err != nil {
			return nil, nil, err
		}
		listed[source] = packages
	}
	return listed, supplies, nil
}

// adoptHome takes the checksums of a user's module, and notes the files that chose its versions.
func (b *builder) adoptHome(ctx context.Context, dir string, m *module, in *inputs) error {
	if dir == "" {
		return nil
	}
	t := b.homes[dir]
	modFiles, err := in.addHome(ctx, t)
	if err != nil {
		return err
	}
	for _, file := range modFiles {
		m.trust(strings.TrimSuffix(file, ".mod") + ".sum")
	}
	if t.GoWork != "" {
		m.trust(t.GoWork + ".sum")
	}
	return nil
}

// compileAlone reports the compiler's errors in a user's package for which no program is built.
func (b *builder) compileAlone(ctx context.Context, source scenario.Source, packages gotool.Packages) error {
	t := b.homes[source.Module]
	return Compile(ctx, t, packages, b.Overlay.OutsideModuleCache(t), b.tool.Dir, source.Package)
}

// compile builds a planned program.
func (b *builder) compile(ctx context.Context, p *plan, path string) error {
	return Compile(ctx, b.tool, p.packages, p.files, b.tool.Dir, slices.Concat(b.Flags, []string{"-o", path, "."})...)
}

// Compile runs go build for some packages, with an overlay, and with the deterministic runtime if they need it.
func Compile(ctx context.Context, t gotool.Tool, packages gotool.Packages, files overlay.Files, scratch string, args ...string) error {
	var err error
	if overlay.NeedsRuntime(packages) {
		files, err = files.WithRuntime(t)
		if err != nil {
			return err
		}
	}
	return goBuild(ctx, t, files, scratch, args...)
}

func goBuild(ctx context.Context, t gotool.Tool, files overlay.Files, scratch string, args ...string) error {
	t, err := files.Apply(ctx, t, scratch)
	if err != nil {
		return err
	}
	// An interrupted go command leaves its temporary files behind.
	_, err = t.With("GOTMPDIR", scratch).Output(ctx, append([]string{"build"}, args...)...)
	return err
}
