package cli

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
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
	if err := lib.addTo(ctx, dir); err != nil {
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

// A library is where a new module gets quorumsim from: a release, or a checkout.
type library struct{ version, checkout string }

func findLibrary(checkout string) (library, error) {
	if info, ok := debug.ReadBuildInfo(); ok && checkout == "" {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == traceback.Module && m.Replace == nil && m.Sum != "" { // Only what was downloaded has a sum.
				return library{version: m.Version}, nil
			}
		}
	}
	_, thisFile, _, _ := runtime.Caller(0)
	dir, err := filepath.Abs(cmp.Or(checkout, filepath.Dir(filepath.Dir(thisFile))))
	if err != nil {
		return library{}, err
	}
	if mod, _ := os.ReadFile(filepath.Join(dir, "go.mod")); slices.Contains(strings.Fields(string(mod)), traceback.Module) {
		if _, err := os.Stat(filepath.Join(dir, "simtest")); err == nil {
			return library{"v0.0.0", dir}, nil
		}
	}
	if checkout != "" {
		return library{}, fmt.Errorf("--library %s is not a checkout of quorumsim", checkout)
	}
	return library{}, errors.New("the source that this program was built from is not here; name a checkout of quorumsim with --library DIR")
}

// addTo makes the module of a folder, if it has none, and has it require the library and what that needs.
func (l library) addTo(ctx context.Context, dir string) error {
	run := func(args ...string) ([]byte, error) {
		var complaints bytes.Buffer
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaints, append(os.Environ(), "GOWORK=off")
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("go %s: %w: %s", strings.Join(args, " "), err, strings.Join(strings.Fields(complaints.String()), " "))
		}
		return bytes.TrimSpace(out), err
	}
	modFile, err := run("env", "GOMOD")
	if err == nil && filepath.Base(string(modFile)) != "go.mod" {
		modFile = []byte(filepath.Join(dir, "go.mod"))
		_, err = run("mod", "init", "starter")
	}
	if err != nil {
		return err
	}
	described, err := run("mod", "edit", "-json")
	var mod struct {
		Module  struct{ Path string }
		Require []struct{ Path string }
	}
	if err := cmp.Or(err, json.Unmarshal(described, &mod)); err != nil {
		return err
	}
	if !slices.Contains(append(mod.Require, mod.Module), struct{ Path string }{traceback.Module}) {
		edit := []string{"mod", "edit", "-require=" + traceback.Module + "@" + l.version}
		if l.checkout != "" {
			edit = append(edit, "-replace="+traceback.Module+"="+l.checkout)
			err = appendSums(filepath.Dir(string(modFile)), l.checkout)
		}
		if _, editErr := run(edit...); cmp.Or(err, editErr) != nil {
			return cmp.Or(err, editErr)
		}
	}
	// Unlike go mod tidy, this fetches only what the test compiles, and takes nothing out of go.mod.
	_, err = run("list", "-mod=mod", "-deps", "-test", ".")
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
