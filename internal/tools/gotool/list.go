package gotool

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// A Package is what `go list` says of one.
type Package struct {
	ImportPath, Name, Dir string
	Module                *Module // nil in the standard library
	GoFiles, CgoFiles     []string
	EmbedPatterns         []string
}

// A Module is a module at a version or, if it has none, in a folder.
type Module struct {
	Path, Version, GoVersion string
	Replace                  *Module
}

// String returns the module as go.mod writes it.
func (m Module) String() string { return strings.TrimSpace(m.Path + " " + m.Version) }

// Packages are some packages and all that they import, each after its imports.
type Packages []Package

// List returns a package and all that it imports.
func (t Tool) List(ctx context.Context, pkg string) (Packages, error) {
	const fields = "ImportPath,Name,Dir,Module,GoFiles,CgoFiles,EmbedPatterns"
	return JSON[Package](ctx, t, "list", "-deps", "-json="+fields, "--", pkg)
}

// Has reports whether a package is among these.
func (all Packages) Has(importPath string) bool {
	return slices.ContainsFunc(all, func(p Package) bool { return p.ImportPath == importPath })
}

// Of returns one of the packages of a module, or nil.
func (all Packages) Of(module string) *Package {
	for i, p := range all {
		if p.Module != nil && p.Module.Path == module {
			return &all[i]
		}
	}
	return nil
}

// ModuleDir returns the folder from which the build takes the package's module. Unlike `go list`, it knows a vendored one's.
func (p Package) ModuleDir() string {
	return strings.TrimSuffix(p.Dir, filepath.FromSlash(strings.TrimPrefix(p.ImportPath, p.Module.Path)))
}

// Sources returns the paths of the Go files that are compiled.
func (p Package) Sources() (paths []string) {
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		paths = append(paths, filepath.Join(p.Dir, name))
	}
	return paths
}

// A Manifest is the contents of a go.mod or go.work file.
type Manifest struct {
	Module  Module
	Go      string
	Require []Module
	Replace []struct{ Old, New Module }
	Use     []struct{ DiskPath string }
}

// ReadManifest reads a file of the kind "mod" or "work".
func (t Tool) ReadManifest(ctx context.Context, kind, file string) (Manifest, error) {
	manifests, err := JSON[Manifest](ctx, t, kind, "edit", "-json", file)
	if err != nil {
		return Manifest{}, err
	}
	return manifests[0], nil
}

// ModFiles returns the go.mod file of each main module: one, or those of a workspace.
func (t Tool) ModFiles(ctx context.Context) ([]string, error) {
	if t.GoWork == "" {
		return []string{t.ModFile()}, nil
	}
	workspace, err := t.ReadManifest(ctx, "work", t.GoWork)
	t.Dir = filepath.Dir(t.GoWork)
	var files []string
	for _, use := range workspace.Use {
		files = append(files, filepath.Join(t.Abs(use.DiskPath), "go.mod"))
	}
	return files, err
}
