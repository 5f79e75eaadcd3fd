package cli

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	goversion "go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/program"
)

//go:embed internal/starter/*.go
var starter embed.FS

const starterDir = "internal/starter"

func initCommand(a *app) *cobra.Command {
	var checkout string
	c := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a small working protocol, adapter and test to start from",
		Long: "Write a small working protocol, adapter and test into a folder that has no Go files. Nothing is overwritten.\n\n" +
			"Outside a module it makes one; inside, it adds quorumsim to the requirements, as go get would.\n" +
			"That is the release that this program was built from, or else its checkout, by a replace directive.",
		Example: "  simrun init mine && cd mine && go test",
		Args:    takes(0, 1, "at most one folder"),
		RunE: func(c *cobra.Command, args []string) error {
			return a.initialise(c.Context(), filepath.Clean(strings.Join(args, "")), checkout)
		},
	}
	c.Flags().StringVar(&checkout, "library", "", "take quorumsim from the checkout in this `DIR`")
	return c
}

func (a *app) initialise(ctx context.Context, dir, checkout string) error {
	if err := checkUnused(dir); err != nil {
		return err
	}
	lib, err := findLibrary(checkout)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("init needs the go command: %w", err)
	}
	files, err := writeStarter(dir)
	if err != nil {
		return err
	}
	if err := addLibrary(ctx, dir, lib); err != nil {
		return fmt.Errorf("the files are in %s, but its module is not ready: %w", dir, err)
	}
	next := "go test"
	if dir != "." {
		next = "cd " + text.ShellWord(dir) + " && " + next
	}
	if a.json {
		return printJSON(a, struct {
			Files []string `json:"files"`
			Next  string   `json:"next"`
		}{files, next})
	}
	fmt.Fprintf(a.stdout, "wrote %s\nnext: %s\n", text.Printable(strings.Join(files, ", ")), next)
	return nil
}

// checkUnused refuses a folder that holds a package already, with which the starter's would clash.
func checkUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".go") {
			return fmt.Errorf("%s is there already, and init overwrites nothing; name a new folder, such as %s",
				filepath.Join(dir, entry.Name()), filepath.Join(dir, "starter"))
		}
	}
	return nil
}

func writeStarter(dir string) (files []string, err error) {
	source, _ := fs.Sub(starter, starterDir) // The path is valid.
	names, _ := fs.Glob(source, "*")         // And so is the pattern.
	for _, name := range names {
		files = append(files, filepath.Join(dir, name))
	}
	return files, os.CopyFS(dir, source) // It refuses to replace a file.
}

// findLibrary returns where a new module gets quorumsim from.
func findLibrary(checkout string) (program.Library, error) {
	if checkout != "" {
		lib := program.LibraryAround(checkout)
		if _, err := os.Stat(filepath.Join(checkout, "simtest")); err != nil || lib.Checkout == "" {
			return lib, fmt.Errorf("--library %s is not a checkout of quorumsim", checkout)
		}
		return lib, nil
	}
	lib := program.OwnLibrary()
	if lib == (program.Library{}) {
		return lib, errors.New("the source that this program was built from is not here; name a checkout of quorumsim with --library DIR")
	}
	return lib, nil
}

// addLibrary makes the module of a folder, if it has none, and has it require the library and what that needs.
func addLibrary(ctx context.Context, dir string, lib program.Library) error {
	t, err := gotool.Find(ctx, dir, "GOWORK=off")
	if err != nil {
		return err
	}
	if t.GoMod == "" {
		t.GoMod = filepath.Join(t.Dir, "go.mod")
		if _, err := t.Output(ctx, "mod", "init", "starter"); err != nil {
			return err
		}
	}
	manifest, err := t.ReadManifest(ctx, "mod", t.GoMod)
	if err != nil {
		return err
	}
	isLibrary := func(m gotool.Module) bool { return m.Path == traceback.Module }
	if !isLibrary(manifest.Module) && !slices.ContainsFunc(manifest.Require, isLibrary) {
		if err := requireLibrary(ctx, t, lib, manifest.Go); err != nil {
			return err
		}
	}
	// The go line may be higher now, and call for another toolchain.
	t, err = gotool.Find(ctx, dir, "GOWORK=off")
	if err != nil {
		return err
	}
	// Unlike go mod tidy, this fetches only what the test compiles, and takes nothing out of go.mod.
	_, err = t.Output(ctx, "list", "-mod=mod", "-deps", "-test", ".")
	return err
}

func requireLibrary(ctx context.Context, t gotool.Tool, lib program.Library, goLine string) error {
	edit := []string{"mod", "edit", "-require=" + traceback.Module + "@" + cmp.Or(lib.Version, "v0.0.0")}
	if goversion.Compare("go"+goLine, "go"+program.LeastGo) < 0 {
		edit = append(edit, "-go="+program.LeastGo)
	}
	if lib.Checkout != "" {
		edit = append(edit, "-replace="+traceback.Module+"="+lib.Checkout)
		if err := appendSums(filepath.Dir(t.GoMod), lib.Checkout); err != nil {
			return err
		}
	}
	_, err := t.Output(ctx, edit...)
	return err
}

// appendSums lets a module trust what the checkout does, so that no checksum database need be asked.
func appendSums(module, checkout string) error {
	sums, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(module, "go.sum"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), sums...))
	return errors.Join(err, file.Close())
}
