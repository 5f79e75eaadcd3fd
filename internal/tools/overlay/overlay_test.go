package overlay

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func installed(t *testing.T) toolchain {
	t.Helper()
	tc, err := findToolchain(nil)
	require.NoError(t, err)
	if !slices.Contains(releases, version.Lang(tc.GOVERSION)) {
		t.Skipf("the deterministic runtime does not support %s", tc.GOVERSION)
	}
	if strings.Contains(tc.GOFLAGS, "-overlay") {
		tc.GOFLAGS = "" // the test runs under `simrun go`
	}
	return tc
}

func TestEdits(t *testing.T) {
	const source = "package p\n\nfunc f() {\n\ta()\n\tb()\n\tb()\n}\n\nfunc g() {\n\ta()\n\tc()\n}\n"
	f := in("p.go", "func f(")
	for want, e := range map[string]edit{
		"func f() {\nx()\n\ta()\n":             f.first("x()"),
		"func f() {\n\tx();a()\n":              f.before("a()", "x();"),
		"func f() {\n\ta();x()\n":              f.after("a()", ";x()"),
		"\tb()\n}\n\nfunc g() {\n\tx()\n\tc()": in("p.go", "func g(").replace("a()", "x()"),
	} {
		got, err := e.apply(source)
		require.NoError(t, err)
		require.Contains(t, got, want)
	}
	for want, e := range map[string]edit{
		`p.go has no "func h("`: in("p.go", "func h(").first("x()"),
		`holds "b()" 2 times`:   f.replace("b()", "x()"),
		`holds "c()" 0 times`:   f.replace("c()", "x()"),
	} {
		_, err := e.apply(source)
		require.ErrorContains(t, err, want)
	}
}

func TestTheOverlayIsGoAndIsWrittenOnce(t *testing.T) {
	tc, cache := installed(t), t.TempDir()
	o, err := tc.prepare(cache)
	require.NoError(t, err)
	data, err := os.ReadFile(o.file)
	require.NoError(t, err)
	var index struct{ Replace map[string]string }
	require.NoError(t, json.Unmarshal(data, &index))
	require.Contains(t, index.Replace, filepath.Join(o.goroot, "src", "runtime", "proc.go"))
	for _, file := range index.Replace {
		_, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
	}

	written, err := os.Stat(o.file)
	require.NoError(t, err)
	again, err := tc.prepare(cache)
	require.NoError(t, err)
	reused, err := os.Stat(again.file)
	require.NoError(t, err)
	require.True(t, os.SameFile(written, reused))
}

func TestADownloadedToolchainIsReachedThroughALink(t *testing.T) {
	tc, cache := installed(t), filepath.Join(t.TempDir(), "my cache")
	tc.GOMODCACHE = filepath.Dir(tc.GOROOT)
	cmd, err := tc.command(cache, []string{"list", "-f", "{{.Dir}} {{.GoFiles}}", "runtime"})
	require.NoError(t, err)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), cache)
	require.Contains(t, string(out), "quorumsim.go")
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		toolchain toolchain
		arg, want string
	}{
		{toolchain{GOVERSION: "go1.25.4"}, "", "supports go1.26 and go1.27, not go1.25.4; choose one as in GOTOOLCHAIN=go1.27.0"},
		{toolchain{GOVERSION: "go1.28rc1"}, "", "not go1.28rc1"},
		{toolchain{GOVERSION: "go1.26.1 X:jsonv2", GOROOT: t.TempDir()}, "", "is not as released"},
		{toolchain{GOVERSION: "go1.26.1"}, "--overlay=mine.json", "takes one -overlay"},
		{toolchain{GOVERSION: "go1.26.1", GOFLAGS: "-overlay=mine.json"}, "", "takes one -overlay"},
	} {
		_, err := c.toolchain.command(t.TempDir(), []string{"build", c.arg})
		require.ErrorContains(t, err, c.want)
	}
}

func TestDirectoryFlag(t *testing.T) {
	require.Equal(t, []string{"-C", "d"}, directoryFlag([]string{"-C", "d", "build"}))
	require.Equal(t, []string{"-C=d"}, directoryFlag([]string{"test", "-C=d", "."}))
	require.Empty(t, directoryFlag([]string{"run", "-v", ".", "-C", "d"}))
}
