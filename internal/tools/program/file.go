package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/scenario"
)

// IsFile reports whether what a user typed for a target is the name of a target file.
func IsFile(typed string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(typed)))
}

// FileSource returns the source for a target file, which means the same in any working folder.
func FileSource(path string) scenario.Source {
	return scenario.Source{File: filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))}
}

// recordedFile returns the path of a target file from a folder, unless the two have only the root in common.
func recordedFile(file, dir string) string {
	dir = resolved(dir)
	for common := dir; common != filepath.Dir(common); common = filepath.Dir(common) {
		if _, below := gotool.Below(common, file); below {
			relative, _ := filepath.Rel(dir, file) // Both are below the same folder.
			return filepath.ToSlash(relative)
		}
	}
	return file
}

// locateFile finds the target file that a file in some folder records. If one of the two has been moved,
// it looks in the module around that folder, and then in the working folder.
func locateFile(recorded, dir string) (scenario.Source, error) {
	if !IsFile(recorded) {
		return scenario.Source{}, fmt.Errorf("%.100q is not the name of a target file, which ends in .yaml", recorded)
	}
	path, tail := filepath.FromSlash(recorded), filepath.Base(recorded)
	if !filepath.IsAbs(path) {
		path, tail = filepath.Join(resolved(dir), path), filepath.Clean("/"+path)
	}
	places := []string{path}
	if home, found := moduleAround(dir); found {
		places = append(places, filepath.Join(home.dir, tail))
	}
	for _, place := range append(places, filepath.Join(".", tail), filepath.Base(tail)) {
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
			return FileSource(place), nil
		}
	}
	return scenario.Source{}, fmt.Errorf("its target is in the file %s, which is not here", path)
}

// PathOf returns where the target file of a source is. One that comes with simrun is taken from the library.
func (l Library) PathOf(ctx context.Context, source scenario.Source) (string, error) {
	if source.Package == "" {
		return source.File, nil
	}
	module, err := l.externalDir(ctx)
	return filepath.Join(module, strings.TrimPrefix(source.Package, externalModule), source.File), err
}

// externalDir returns a folder in which the go command can build the second module as the main one.
// In the module cache it cannot, for the go.mod there expects the root module in the folder above.
func (l Library) externalDir(ctx context.Context) (string, error) {
	switch {
	case l.Checkout != "":
		return filepath.Join(l.Checkout, externalFolder), nil
	case l.Version == "":
		return "", errNoLibrary
	}
	copies, err := gotool.Cache(externalFolder)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(copies, l.Version)
	if _, ready := moduleIn(dir); ready {
		return dir, nil
	}
	scratch, err := os.MkdirTemp(copies, "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, externalFolder)
	if err := l.copyExternal(ctx, scratch, draft); err != nil {
		return "", err
	}
	err = os.Rename(draft, dir)
	if _, ready := moduleIn(dir); ready { // Another command may have been first.
		return dir, nil
	}
	return "", err
}

func (l Library) copyExternal(ctx context.Context, scratch, dir string) error {
	if err := makeEmptyModule(scratch); err != nil {
		return err
	}
	t, _, err := findTool(ctx, scratch, "GOWORK=off")
	if err != nil {
		return err
	}
	t.Flags = t.Flags.Without("mod", "modfile")
	supplies, err := l.supplies(ctx, t, true)
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(supplies[externalModule].dir)); err != nil {
		return err
	}
	root := supplies[rootModule]
	_, err = t.Output(ctx, "mod", "edit", "-replace="+rootModule+"="+rootModule+"@"+l.Version, filepath.Join(dir, "go.mod"))
	return errors.Join(err, AppendSums(dir, []byte(root.sums)))
}

// AppendSums adds lines to the go.sum of the module in a folder.
func AppendSums(module string, sums []byte) error {
	file, err := os.OpenFile(filepath.Join(module, "go.sum"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), sums...))
	return errors.Join(err, file.Close())
}
