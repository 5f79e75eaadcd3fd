package cli

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

//go:embed internal/store
var store embed.FS

const storeDir = "internal/store"

// initProgram writes a server, its client and their target file.
func (a *app) initProgram(ctx context.Context, dir string) error {
	source, _ := fs.Sub(store, storeDir) // The path is valid.
	names, _ := fs.Glob(source, "*")     // And so is the pattern.
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return alreadyThere(dir, name, "store")
		}
	}
	if err := needGo(); err != nil {
		return err
	}
	files, err := writeExample(dir, source)
	if err != nil {
		return err
	}
	if _, err := ensureModule(ctx, dir, "store"); err != nil {
		return notReady(dir, err)
	}
	file := filepath.Join(dir, "store.yaml")
	if err := a.tellWritten(files, a.command("fuzz", file)); err != nil || a.json {
		return err
	}
	fmt.Fprintln(a.stdout, "to see it fail:", a.command("fuzz", file, "--set", "sync=false"))
	return nil
}

// ensureModule returns the go command for the module around a folder, which becomes one if there is none.
func ensureModule(ctx context.Context, dir, name string) (gotool.Tool, error) {
	t, err := gotool.Find(ctx, dir, "GOWORK=off")
	if err != nil || t.GoMod != "" {
		return t, err
	}
	t.GoMod = filepath.Join(t.Dir, "go.mod")
	_, err = t.Output(ctx, "mod", "init", name)
	return t, err
}
