package overlay

import (
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

func installed(t *testing.T) gotool.Tool {
	t.Helper()
	tool, err := gotool.Find(t.Context(), ".")
	require.NoError(t, err)
	if !slices.Contains(releases, version.Lang(tool.Version)) {
		t.Skipf("the deterministic runtime does not support %s", tool.Version)
	}
	_, tool, err = Take(tool) // The test may run under `simrun go`.
	require.NoError(t, err)
	return tool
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

func TestTheRuntimeIsGoAndIsWrittenOnce(t *testing.T) {
	tool := installed(t)
	files, err := Files{}.WithRuntime(tool)
	require.NoError(t, err)
	for _, file := range files {
		_, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
	}

	proc := filepath.Join(tool.Root, "src", "runtime", "proc.go")
	written, err := os.Stat(files[proc])
	require.NoError(t, err)
	again, err := Files{}.WithRuntime(tool)
	require.NoError(t, err)
	reused, err := os.Stat(again[proc])
	require.NoError(t, err)
	require.True(t, os.SameFile(written, reused))

	_, err = Files{proc: "mine.go"}.WithRuntime(tool)
	require.ErrorContains(t, err, "and so does the deterministic runtime")
}

func TestTheKernelFitsBothMachinesAndNoOther(t *testing.T) {
	tool := installed(t)
	for arch, number := range map[string]string{"amd64": "257", "arm64": "56"} {
		tool.Codegen["GOOS"], tool.Codegen["GOARCH"] = "linux", arch
		files, err := Files{}.WithKernel(tool)
		require.NoError(t, err)
		for stock, file := range files {
			require.False(t, strings.HasSuffix(stock, "_test.go"), stock)
			if filepath.Ext(stock) == ".go" {
				_, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
				require.NoError(t, err)
			}
		}
		names, err := os.ReadFile(files[filepath.Join(tool.Root, "src", guestFolder, "linux", "callnames.go")])
		require.NoError(t, err)
		require.Contains(t, string(names), `\n`+number+` openat\n`)
	}
	tool.Codegen["GOARCH"] = "riscv64"
	_, err := Files{}.WithKernel(tool)
	require.ErrorContains(t, err, "not on linux/riscv64")
}

func TestACommandInsideAnotherTakesOnlyTheUsersFiles(t *testing.T) {
	tool, mine := installed(t), Files{filepath.Join(t.TempDir(), "a.go"): filepath.Join(t.TempDir(), "b.go")}
	files, err := mine.WithRuntime(tool)
	require.NoError(t, err)
	tool, err = files.Offer(tool, t.TempDir())
	require.NoError(t, err)
	taken, _, err := Take(tool)
	require.NoError(t, err)
	require.Equal(t, mine, taken)
}

func TestADownloadedToolchainIsReachedThroughALink(t *testing.T) {
	tool, cache := installed(t), filepath.Join(t.TempDir(), "my cache")
	t.Setenv("XDG_CACHE_HOME", cache)
	downloaded := filepath.Join(t.TempDir(), "toolchain@v1")
	require.NoError(t, os.Symlink(tool.Root, downloaded))
	tool.Root, tool.ModuleCache = downloaded, filepath.Dir(downloaded)
	files, err := Files{}.WithRuntime(tool)
	require.NoError(t, err)
	tool, err = files.Apply(t.Context(), tool.With("GOCACHE", t.TempDir()), t.TempDir())
	require.NoError(t, err)
	out, err := tool.Output(t.Context(), "list", "-f", "{{.Dir}} {{.GoFiles}}", "runtime")
	require.NoError(t, err)
	require.Contains(t, string(out), filepath.Join("quorumsim", "links"))
	require.Contains(t, string(out), "quorumsim.go")
}

func TestRefusals(t *testing.T) {
	for want, tool := range map[string]gotool.Tool{
		"supports go1.26 and go1.27, not go1.25.4; choose one as in GOTOOLCHAIN=go1.27.0": {Version: "go1.25.4"},

		"not go1.28rc1":      {Version: "go1.28rc1"},
		"is not as released": {Version: "go1.26.1 X:jsonv2", Root: t.TempDir()},
	} {
		_, err := Files{}.WithRuntime(tool)
		require.ErrorContains(t, err, want)
	}
}

func TestFlagsAreTakenOnlyFromTheGoCommand(t *testing.T) {
	for _, c := range []struct{ args, rest, dir, overlay string }{
		{"-C d build -overlay o", "build", "d", "o"},
		{"test -C=d . --overlay=o -v", "test . -v", "d", "o"},
		{"test . -args -overlay o", "test . -args -overlay o", "", ""},
		{"run -tags t -overlay o . -C d -overlay p", "run -tags t . -C d -overlay p", "", "o"},
	} {
		rest, flags, err := takeFlags(strings.Fields(c.args))
		require.NoError(t, err)
		require.Equal(t, []string{c.rest, c.dir, c.overlay}, []string{strings.Join(rest, " "), flags.Value("C"), flags.Value("overlay")})
	}
}

func TestAFileOfTheModuleCacheNamesItsModule(t *testing.T) {
	cache := t.TempDir()
	module, dir, cached := cachedModule(cache, filepath.Join(cache, "a.org", "!burnt!sushi", "v2@v2.0.0-!r!c1", "sub", "f.go"))
	require.True(t, cached)
	require.Equal(t, gotool.Module{Path: "a.org/BurntSushi/v2", Version: "v2.0.0-RC1"}, module)
	require.Equal(t, filepath.Join(cache, "a.org", "!burnt!sushi", "v2@v2.0.0-!r!c1"), dir)
}
