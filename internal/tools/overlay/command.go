package overlay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Command returns the go command with the given arguments, set up to build with the
// deterministic runtime. It uses the toolchain that plain go would use for them.
func Command(args []string) (*exec.Cmd, error) {
	t, err := findToolchain(args)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("no place to keep the deterministic runtime: %w", err)
	}
	return t.command(filepath.Join(cache, "quorumsim", "runtime"), args)
}

// A toolchain is what `go env` says of itself.
type toolchain struct{ GOROOT, GOVERSION, GOMODCACHE, GOFLAGS string }

func findToolchain(args []string) (toolchain, error) {
	query := append(directoryFlag(args), "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOFLAGS")
	var complaint bytes.Buffer
	cmd := exec.Command("go", query...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return toolchain{}, fmt.Errorf("go env: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	var t toolchain
	return t, json.Unmarshal(out, &t)
}

// directoryFlag returns the -C flag of a go command, since the go.mod in that directory
// may choose another toolchain. It can only be the first flag.
func directoryFlag(args []string) []string {
	i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case i < 0 || flagName(args[i]) != "C":
		return nil
	case strings.Contains(args[i], "=") || i+1 == len(args):
		return []string{args[i]}
	}
	return []string{args[i], args[i+1]}
}

func flagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	if !strings.HasPrefix(name, "-") {
		return ""
	}
	return strings.TrimLeft(name, "-")
}

func (t toolchain) downloaded() bool {
	return t.GOMODCACHE != "" && strings.HasPrefix(t.GOROOT, filepath.Clean(t.GOMODCACHE)+string(filepath.Separator))
}

func (t toolchain) command(cache string, args []string) (*exec.Cmd, error) {
	// A version may go on after a space, with the experiments that it was built with.
	release, _, _ := strings.Cut(t.GOVERSION, " ")
	if !slices.Contains(releases, version.Lang(release)) {
		return nil, fmt.Errorf("the deterministic runtime supports %s, not %s; choose one as in GOTOOLCHAIN=%s.0 simrun go ARGS",
			strings.Join(releases, " and "), t.GOVERSION, releases[len(releases)-1])
	}
	// An overlay from the cache in GOFLAGS is that of a `simrun go` around this one.
	if slices.ContainsFunc(args, func(arg string) bool { return flagName(arg) == "overlay" }) ||
		strings.Contains(t.GOFLAGS, "-overlay") && !strings.Contains(t.GOFLAGS, cache) {
		return nil, errors.New("the go command takes one -overlay, and the deterministic runtime needs it; remove yours from the arguments or GOFLAGS")
	}
	o, err := t.prepare(cache)
	if err != nil {
		return nil, err
	}
	// GOFLAGS reaches every subcommand that builds, and the go commands that tests start.
	flags := t.GOFLAGS + ` "-overlay=` + o.file + `"`
	cmd := exec.Command(filepath.Join(o.goroot, "bin", "go"), args...)
	cmd.Env = append(os.Environ(), "GOFLAGS="+flags, "GOROOT="+o.goroot, "GOTOOLCHAIN=local")
	return cmd, nil
}
