package program

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/scenario"
)

// A Reference says which targets are wanted: those of a package, the one of a name, the one of a name in a package,
// or that of a target file.
type Reference struct {
	Source scenario.Source
	Name   string
}

// IsStandIn reports whether a target is only a name, whose code is built when it is needed.
// A target from a user's module is never one, even if it lacks its Setup.
func IsStandIn(t *scenario.Target) bool {
	return t.Setup == nil && t.Source != scenario.Source{} && t.Source.Module == ""
}

// ReferenceTo returns the reference to a target that is known by its name.
func ReferenceTo(t *scenario.Target) Reference { return Reference{Name: t.Name, Source: t.Source} }

// IsFile reports whether the target is in a target file.
func (r Reference) IsFile() bool { return r.Source.File != "" }

// IsPackage reports whether what a user typed for a target is a folder or an import path, and not a name.
func IsPackage(typed string) bool {
	return strings.ContainsAny(typed, `/\`) || isFolder(withoutName(typed))
}

var targetSuffix = regexp.MustCompile(`:[^:/\\]+$`)

func withoutName(typed string) string { return targetSuffix.ReplaceAllString(typed, "") }

// isFolder tells a folder from an import path as the go command does.
func isFolder(pkg string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(pkg), "/")
	return first == "." || first == ".." || filepath.IsAbs(pkg)
}

// From returns a package as typed in some folder, spelt so that it means the same in any other folder of that module.
func From(dir, typed string) string {
	pkg := withoutName(typed)
	if !isFolder(pkg) || filepath.IsAbs(pkg) {
		return typed
	}
	return filepath.Join(dir, pkg) + typed[len(pkg):]
}

// ParsePackage reads PACKAGE or PACKAGE:NAME. An import path is looked up in the module around the working folder.
func ParsePackage(typed string) (Reference, error) {
	pkg := withoutName(typed)
	ref := Reference{Name: strings.TrimPrefix(typed[len(pkg):], ":")}
	if strings.Contains(pkg, "...") {
		return ref, fmt.Errorf("%s is a pattern, and patterns are not taken; name one package, as in ./mysim", pkg)
	}
	dir := "."
	if isFolder(pkg) {
		dir = pkg
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ref, fmt.Errorf("%s is not a folder; a target is a name, or the folder or import path of a Go package", pkg)
	}
	var err error
	ref.Source, err = sourceOf(pkg, dir)
	return ref, err
}

// sourceOf returns the package in a folder or, if pkg is an import path, that package of the module around the folder.
func sourceOf(pkg, dir string) (scenario.Source, error) {
	home, found := moduleAround(dir)
	if !found {
		return scenario.Source{}, fmt.Errorf("%s is looked for in a Go module, and there is no go.mod in %s or above it",
			pkg, resolved(dir))
	}
	if isFolder(pkg) {
		if err := checkGoFiles(dir); err != nil {
			return scenario.Source{}, err
		}
		relative, _ := filepath.Rel(home.dir, resolved(dir)) // The one is above the other.
		pkg = path.Join(home.path, filepath.ToSlash(relative))
	}
	return scenario.Source{Package: pkg, Module: home.dir}, checkImportPath(pkg)
}

// checkGoFiles refuses a folder without Go files, whose import path the go command would look for elsewhere.
func checkGoFiles(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" {
			return nil
		}
	}
	return fmt.Errorf("the folder %s has no Go files", dir)
}

var importPath = regexp.MustCompile(`^\w[\w.~+-]*(/[\w.~+-]+)*$`)

// checkImportPath refuses whatever the go command would take for a flag, a folder, a file, a pattern or a version to download.
func checkImportPath(pkg string) error {
	isPattern := slices.Contains([]string{"all", "cmd", "std", "tool", "work"}, pkg) || strings.Contains(pkg, "..")
	if !importPath.MatchString(pkg) || isPattern || strings.HasSuffix(pkg, ".go") {
		return fmt.Errorf("%.100q is not the import path of one package", pkg)
	}
	return nil
}

// Locate finds the module for a source that a file in some folder records. Without a folder of its own that is
// still there, it is the module around the file or the one around the working folder, whichever holds the package.
//
// So a file can only choose among code that is on this machine, or that a module here requires already.
func Locate(source scenario.Source, dir string) (scenario.Source, error) {
	if source.File != "" {
		return locateFile(source.File, dir)
	}
	if err := checkImportPath(source.Package); err != nil {
		return source, err
	}
	recorded := source.Module
	if recorded != "" && !filepath.IsAbs(recorded) {
		recorded = filepath.Join(dir, recorded)
	}
	if home, found := moduleIn(resolved(recorded)); found && recorded != "" {
		return scenario.Source{Package: source.Package, Module: home.dir}, nil
	}
	aroundFile, _ := moduleAround(dir)
	aroundUser, _ := moduleAround(".")
	home := cmp.Or(aroundFile, aroundUser)
	if !home.holds(source.Package) && aroundUser.holds(source.Package) {
		home = aroundUser
	}
	if home.dir == "" {
		return source, fmt.Errorf("its target is in the package %s, whose module is not here", source.Package)
	}
	return scenario.Source{Package: source.Package, Module: home.dir}, nil
}

// Recorded returns a target's source as a file in some folder is to record it, which is the inverse of [Locate].
// Inside the module it names no folder, so that the file can be committed and holds in every copy.
func Recorded(source scenario.Source, dir string) scenario.Source {
	if source.File != "" && source.Package == "" {
		return scenario.Source{File: recordedFile(source.File, dir)}
	}
	if source.Module == "" {
		return scenario.Source{}
	}
	if home, _ := moduleAround(dir); home.dir == source.Module {
		source.Module = ""
	}
	return source
}

// A home is a module in a folder, or a workspace, which has no path.
type home struct{ dir, path string }

func (h home) holds(pkg string) bool { return h.path != "" && within(h.path, pkg) }

func within(module, pkg string) bool { return strings.HasPrefix(pkg+"/", module+"/") }

var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+(?:\(\s*)?"?([^\s"]+)`)

func moduleIn(dir string) (home, bool) {
	goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	if match := moduleLine.FindSubmatch(goMod); match != nil {
		return home{dir, string(match[1])}, true
	}
	if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
		return home{dir: dir}, true
	}
	return home{}, false
}

func moduleAround(dir string) (home, bool) {
	for dir = resolved(dir); ; dir = filepath.Dir(dir) {
		h, found := moduleIn(dir)
		if found || dir == filepath.Dir(dir) {
			return h, found
		}
	}
}

// resolved gives a folder one spelling, however it is reached. It need not exist yet.
func resolved(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if direct, err := filepath.EvalSymlinks(dir); err == nil {
		return direct
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(resolved(parent), filepath.Base(dir))
	}
	return dir
}
