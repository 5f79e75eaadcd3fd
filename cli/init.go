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
	var wholeProgram bool
	c := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a small working protocol, adapter and test to start from",
		Long: "Write a small working protocol, adapter and test into a folder that has no Go files. Nothing is overwritten.\n\n" +
			"Outside a module it makes one; inside, it adds quorumsim to the requirements, as go get would.\n" +
			"That is the release that this program was built from, or else its checkout, by a replace directive.\n\n" +
			"With --program it writes a small server, a client and a target file instead. They need no dependency.",
		Example: "  simrun init mine && cd mine && go test\n  simrun init --program store && simrun fuzz store/store.yaml",
		Args:    takes(0, 1, "at most one folder"),
		RunE: func(c *cobra.Command, args []string) error {
			dir := filepath.Clean(strings.Join(args, ""))
			switch {
			case wholeProgram && checkout != "":
				return errors.New("--library has no use with --program, whose example does not import quorumsim")
			case wholeProgram:
				return a.initProgram(c.Context(), dir)
			}
			return a.initialise(c.Context(), dir, checkout)
		},
	}
	c.Flags().StringVar(&checkout, "library", "", "take quorumsim from the checkout in this `DIR`")
	c.Flags().BoolVar(&wholeProgram, "program", false, "write a whole program, with real sockets and files, and its target file")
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
	if err := needGo(); err != nil {
		return err
	}
	source, _ := fs.Sub(starter, starterDir) // The path is valid.
	files, err := writeExample(dir, source)
	if err != nil {
		return err
	}
	if err := addLibrary(ctx, dir, lib); err != nil {
		return notReady(dir, err)
	}
	next := "go test"
	if dir != "." {
		next = "cd " + text.ShellWord(dir) + " && " + next
	}
	return a.tellWritten(files, next)
}

func needGo() error {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("init needs the go command: %w", err)
	}
	return nil
}

func notReady(dir string, err error) error {
	return fmt.Errorf("the files are in %s, but its module is not ready: %w", dir, err)
}

func alreadyThere(dir, name, instead string) error {
	return fmt.Errorf("%s is there already, and init overwrites nothing; name a new folder, such as %s",
		filepath.Join(dir, name), filepath.Join(dir, instead))
}

func (a *app) tellWritten(files []string, next string) error {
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
			return alreadyThere(dir, entry.Name(), "starter")
		}
	}
	return nil
}

func writeExample(dir string, source fs.FS) (files []string, err error) {
	_ = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, _ error) error { // Embedded files can be read.
		if !entry.IsDir() {
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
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
	t, err := ensureModule(ctx, dir, "starter")
	if err != nil {
		return err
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
	return program.AppendSums(module, sums)
}
