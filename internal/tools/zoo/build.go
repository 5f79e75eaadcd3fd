package zoo

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Builder builds a program with one bug at a time, in a scratch folder.
type Builder struct {
	main, scratch string
	known         []*scenario.Target
	tool          gotool.Tool
	files         overlay.Files      // the user's own overlay
	recipes       map[string]*recipe // by target
}

// NewBuilder returns a builder for the module in the working folder. Close it afterwards.
// Bugs are planted in the main package or, if there is none, in whatever program holds their target,
// which may be a package or one of the known ones.
func NewBuilder(ctx context.Context, main string, known ...*scenario.Target) (*Builder, error) {
	tool, err := gotool.Find(ctx, ".")
	if err != nil {
		return nil, err
	}
	files, tool, err := overlay.Take(tool)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "quorumsim-zoo-")
	return &Builder{main: main, scratch: scratch, known: known, tool: tool, files: files, recipes: map[string]*recipe{}}, err
}

// Close removes the scratch folder.
func (b *Builder) Close() { _ = os.RemoveAll(b.scratch) }

// Build returns the path of the program with a bug planted, in place of the last such.
func (b *Builder) Build(ctx context.Context, bug *Bug) (string, error) {
	r, files, err := b.plant(ctx, bug)
	if err != nil {
		return "", err
	}
	planted := filepath.Join(b.scratch, "planted.exe")
	if err := r.build(ctx, files, planted); err != nil {
		return "", fmt.Errorf("building %s with the bug %s: %w", bug.Target, bug.Name, err)
	}
	return planted, nil
}

// Variable returns the GOFLAGS with which a planted program keeps its bug in any other that it builds.
func (b *Builder) Variable(ctx context.Context, bug *Bug) (string, error) {
	_, files, err := b.plant(ctx, bug)
	if err != nil {
		return "", err
	}
	tool, err := files.Offer(b.tool, b.scratch)
	return tool.Flags.Variable(), err
}

// sound returns the recipe for a bug's target, whose program without the bug has been built.
func (b *Builder) sound(ctx context.Context, bug *Bug) (*recipe, error) {
	r, err := b.recipeFor(ctx, bug.Target)
	if err != nil {
		return nil, fmt.Errorf("bug %s: %w", bug.Name, err)
	}
	if r.sound != "" {
		return r, nil
	}
	dir, err := os.MkdirTemp(b.scratch, "sound")
	if err != nil {
		return nil, err
	}
	sound := filepath.Join(dir, "sound.exe")
	if err := r.build(ctx, b.files, sound); err != nil {
		return nil, fmt.Errorf("building %s: %w", bug.Target, err)
	}
	r.sound = sound
	return r, nil
}

// plant returns the recipe for a bug's target, and the overlay that has the bug.
func (b *Builder) plant(ctx context.Context, bug *Bug) (*recipe, overlay.Files, error) {
	r, err := b.recipeFor(ctx, bug.Target)
	if err != nil {
		return nil, nil, fmt.Errorf("bug %s: %w", bug.Name, err)
	}
	root := b.root()
	if bug.Module != "" {
		dependency := r.packages.Of(bug.Module)
		if dependency == nil {
			return nil, nil, fmt.Errorf("bug %s: the target %s is not built with the module %s", bug.Name, bug.Target, bug.Module)
		}
		root = dependency.ModuleDir()
	}
	source, err := bug.Plant(root)
	if err != nil {
		return nil, nil, err
	}
	file, compiled := asCompiled(r.packages, filepath.Join(root, bug.File))
	if !compiled {
		return nil, nil, fmt.Errorf("bug %s: %s is not compiled into the program for %s", bug.Name, bug.File, bug.Target)
	}
	files := maps.Clone(b.files)
	return r, files, files.Put(b.scratch, file, source)
}

// asCompiled returns a file's path as the build spells it. The go command would silently pass over an overlay with another.
func asCompiled(packages gotool.Packages, path string) (string, bool) {
	wanted, _ := os.Stat(path)
	for _, p := range packages {
		for _, source := range p.Sources() {
			if info, err := os.Stat(source); err == nil && os.SameFile(info, wanted) {
				return source, true
			}
		}
	}
	return "", false
}
