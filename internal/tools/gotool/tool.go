package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/worker/child"
)

// A Tool is the go command as it runs in one folder. Change a copy to run it in another way.
type Tool struct {
	Dir           string
	Root, Version string // of the toolchain
	ModuleCache   string
	GoMod, GoWork string // the files in force, if any
	Flags         Flags
	// Codegen is the other settings that decide what a build produces, by name.
	Codegen map[string]string
	// Env is variables to set on top of this process's, as NAME=VALUE.
	Env []string
}

var codegenSettings = []string{
	"GOOS", "GOARCH", "GO386", "GOAMD64", "GOARM", "GOARM64", "GOMIPS", "GOMIPS64", "GOPPC64", "GORISCV64", "GOEXPERIMENT", "GOFIPS140",
	"CGO_ENABLED", "CC", "CXX", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS",
}

// Find asks the go command on the PATH what it would use in a folder, given some more variables.
func Find(ctx context.Context, dir string, env ...string) (Tool, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return Tool{}, errors.New("the go command is needed, and is not on the PATH")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Tool{}, err
	}
	query := []string{"env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOMOD", "GOWORK", "GOFLAGS"}
	cmd := exec.CommandContext(ctx, "go", append(query, codegenSettings...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := output(cmd)
	if err != nil {
		return Tool{}, err
	}
	var settings map[string]string
	if err := json.Unmarshal(out, &settings); err != nil {
		return Tool{}, fmt.Errorf("go env: %w", err)
	}
	t := Tool{
		Dir: dir, Root: settings["GOROOT"], Version: settings["GOVERSION"], ModuleCache: settings["GOMODCACHE"],
		Flags: splitFlags(settings["GOFLAGS"]), Codegen: map[string]string{}, Env: env,
	}
	if settings["GOMOD"] != os.DevNull {
		t.GoMod = settings["GOMOD"]
	}
	if settings["GOWORK"] != "off" {
		t.GoWork = settings["GOWORK"]
	}
	for _, name := range codegenSettings {
		t.Codegen[name] = settings[name]
	}
	return t, nil
}

// ModFile returns the file that the go command reads as go.mod.
func (t Tool) ModFile() string {
	if file := t.Flags.Value("modfile"); file != "" {
		return t.Abs(file)
	}
	return t.GoMod
}

// Abs returns what a path means to the go command.
func (t Tool) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.Dir, path)
}

// With returns the tool with one more variable set.
func (t Tool) With(name, value string) Tool {
	t.Env = append(slices.Clip(t.Env), name+"="+value)
	return t
}

// Command returns the go command with some arguments. It is interrupted when the context is done.
func (t Tool) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(t.Root, "bin", "go"), args...)
	cmd.Dir = t.Dir
	// GOFLAGS reaches every subcommand that builds, and the go commands that tests start.
	cmd.Env = slices.Concat(cmd.Environ(), t.Env, []string{t.Flags.Variable(), "GOROOT=" + t.Root, "GOTOOLCHAIN=local"})
	if runtime.GOOS != "windows" { // There it can only be killed.
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	}
	return cmd
}

// Output runs the go command, and returns its standard output. If it fails, the error is a [*Failure].
func (t Tool) Output(ctx context.Context, args ...string) ([]byte, error) {
	return output(t.Command(ctx, args...))
}

// JSON runs a go command that prints JSON values, and returns them.
func JSON[T any](ctx context.Context, t Tool, args ...string) ([]T, error) {
	out, err := t.Output(ctx, args...)
	if err != nil {
		return nil, err
	}
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(out)); ; {
		var value T
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) && values != nil {
			return values, nil
		}
		if err != nil {
			return nil, fmt.Errorf("go %s: cannot read its answer: %w", strings.Join(args, " "), err)
		}
		values = append(values, value)
	}
}

// patience is how long an interrupted go command gets to end, before it is killed.
const patience = 2 * time.Second

func output(cmd *exec.Cmd) ([]byte, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	cmd.WaitDelay = patience
	child.Tie(cmd)
	out, err := cmd.Output()
	if err != nil {
		return out, newFailure(cmd, complaints.String(), err)
	}
	return out, nil
}

// Cache returns a folder of quorumsim's in the user's cache directory, which it makes if need be.
func Cache(name string) (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache directory: %w", err)
	}
	dir := filepath.Join(base, "quorumsim", name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("cannot use the cache directory: %w", err)
	}
	return dir, nil
}

// Below returns a path relative to a folder, and whether it lies in that folder or is the folder itself.
func Below(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && dir != "" && filepath.IsLocal(relative)
}
