package zoo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

// defaultMain holds the targets that are not built on demand.
const defaultMain = "./cmd/simrun"

// Linking is most of a planted build, and is quicker without symbols.
var buildFlags = []string{"-buildvcs=false", "-ldflags=-s -w"}

// A recipe is how the program for a target is built.
type recipe struct {
	target   string // as its commands take it, in any folder
	packages gotool.Packages
	build    func(ctx context.Context, files overlay.Files, path string) error
	sound    string // the program with no bug, once it has been built
}

// recipeFor returns the recipe for a target as a bug names it.
func (b *Builder) recipeFor(ctx context.Context, target string) (*recipe, error) {
	if r, known := b.recipes[target]; known {
		return r, nil
	}
	r, err := b.newRecipe(ctx, target)
	if err == nil {
		b.recipes[target] = r
	}
	return r, err
}

func (b *Builder) newRecipe(ctx context.Context, target string) (*recipe, error) {
	known, err := scenario.Find(target, b.known...)
	isStandIn := err == nil && program.IsStandIn(known)
	switch {
	case isStandIn && known.Source.File != "":
		return b.fromFile(ctx, program.ReferenceTo(known))
	case program.IsFile(target):
		tool := b.tool
		tool.Dir = b.root()
		return b.fromFile(ctx, program.Reference{Source: program.FileSource(tool.Abs(target))})
	case b.main != "":
		return b.fromMain(ctx, target, b.main)
	case program.IsPackage(target):
		target = program.From(b.root(), target)
		ref, err := program.ParsePackage(target)
		if err != nil {
			return nil, err
		}
		return b.onDemand(ctx, target, ref.Source)
	case isStandIn:
		return b.onDemand(ctx, target, known.Source)
	}
	return b.fromMain(ctx, target, defaultMain)
}

// root returns the folder of the module that the zoo runs in, to which a bug's paths are relative.
func (b *Builder) root() string {
	if b.tool.GoMod == "" {
		return b.tool.Dir
	}
	return filepath.Dir(b.tool.GoMod)
}

// library returns the checkout that the zoo runs in, whichever one this program came from; and outside any, this program's own.
func (b *Builder) library() program.Library {
	return cmp.Or(program.LibraryAround(b.root()), program.OwnLibrary())
}

func (b *Builder) fromMain(ctx context.Context, target, main string) (*recipe, error) {
	packages, err := b.tool.List(ctx, main)
	build := func(ctx context.Context, files overlay.Files, path string) error {
		return program.Compile(ctx, b.tool, packages, files, b.scratch, slices.Concat(buildFlags, []string{"-o", path, main})...)
	}
	return &recipe{target: target, packages: packages, build: build}, err
}

func (b *Builder) onDemand(ctx context.Context, target string, source scenario.Source) (*recipe, error) {
	// In a checkout the bugs are planted in that, whichever one this program came from.
	request := program.Request{Sources: []scenario.Source{source}, Library: program.LibraryAround(b.root()), Flags: buildFlags}
	packages, err := program.Packages(ctx, request)
	build := func(ctx context.Context, files overlay.Files, path string) error {
		request.Overlay = files
		return program.Write(ctx, request, path)
	}
	return &recipe{target: target, packages: packages, build: build}, err
}
