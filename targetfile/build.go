package targetfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
)

// maxCopies is the size of all that one program copies, in bytes.
const maxCopies = 16 << 20

// Parts are what a target file names.
type Parts struct{ Node, Client Part }

// A Part is a program that has been built, with the files that it copies.
type Part struct {
	Executable string
	Copies     map[string][]byte // by their paths in the program's folder

	held *program.Program // keeps the cache from removing the executable
}

// Building says how programs are built.
type Building struct {
	// Elsewhere says that they need not run here, so that GOOS and GOARCH are obeyed.
	Elsewhere bool
	// Begin, if set, is called once if the cache does not have them all.
	Begin func()
}

// Build returns the parts, from the cache if no input has changed. Paths start from the folder dir.
func (f File) Build(ctx context.Context, dir string, how Building) (Parts, error) {
	var parts Parts
	begin := func() {}
	if how.Begin != nil {
		begin = sync.OnceFunc(how.Begin)
	}
	// Every mistake in the file is found before the first build, which can take minutes.
	mains, err := f.mains(ctx, dir, how.Elsewhere)
	if err != nil {
		return parts, err
	}
	into := []*Part{&parts.Node, &parts.Client}
	for i, p := range f.programs() {
		into[i].Copies, err = p.readCopies(dir)
		if err != nil {
			return parts, f.placed(err)
		}
	}
	for i, p := range f.programs() {
		built, err := mains[i].Cached(ctx, begin)
		if err != nil {
			return parts, f.placed(p.cannotBuild(err))
		}
		into[i].Executable, into[i].held = built.Path, built
	}
	return parts, nil
}

func (f File) mains(ctx context.Context, dir string, elsewhere bool) (mains []*program.Main, err error) {
	for _, p := range f.programs() {
		main, err := program.NewMain(ctx, dir, p.Go, elsewhere)
		if err != nil {
			return nil, f.placed(p.cannotBuild(err))
		}
		mains = append(mains, main)
	}
	return mains, nil
}

func (p keyedProgram) cannotBuild(err error) error {
	return yamlfile.Wrong(p.key+".go", "cannot build %s: %w", p.Go, err)
}

func (p keyedProgram) readCopies(dir string) (map[string][]byte, error) {
	copies, room := map[string][]byte{}, int64(maxCopies)
	take := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a plain file", name)
		case info.Size() > room:
			return fmt.Errorf("a program's copies are at most %d MB in all", maxCopies>>20)
		}
		room -= info.Size()
		copies[name], err = os.ReadFile(file)
		return err
	}
	for i, name := range p.Copy {
		err := fs.WalkDir(os.DirFS(filepath.Clean(dir)), path.Clean(name), take)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("there is no %s; name it from the target file's folder", filepath.Join(dir, name))
		}
		if err != nil {
			return nil, yamlfile.Wrong(item(p.key+".copy", i), "cannot copy %s: %w", name, err)
		}
	}
	return copies, nil
}
