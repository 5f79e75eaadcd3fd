package program

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Request says what program is wanted.
type Request struct {
	Sources []scenario.Source
	// Library is the quorumsim to build with. If it is zero, that is the checkout that a source is part of, or else this program's.
	Library Library
	// Overlay is replaced on top of any overlay in GOFLAGS.
	Overlay overlay.Files
	// Flags are for go build.
	Flags []string
	// Elsewhere says that the program need not run here, so that GOOS and GOARCH are obeyed.
	Elsewhere bool
	// Notify, if set, is told what the user might not expect.
	Notify func(note string) `json:"-"`
}

// A builder is a request, with all else that decides its program apart from the source.
type builder struct {
	Request
	cache cache
	// homes has the go command as it runs in each source's module. The key of quorumsim's own targets is empty.
	homes map[string]gotool.Tool
	// tool builds the program, with the toolchain of the first module that is not quorumsim's.
	tool gotool.Tool
}

func newBuilder(ctx context.Context, r Request) (*builder, error) {
	b := &builder{Request: r, homes: map[string]gotool.Tool{}}
	b.Sources = inOrder(r.Sources)
	for _, source := range b.Sources {
		if source.Module != "" {
			b.Library = cmp.Or(b.Library, LibraryAround(source.Module))
		}
	}
	b.Library = cmp.Or(b.Library, OwnLibrary())
	dir, err := gotool.Cache("programs")
	if err != nil {
		return nil, err
	}
	b.cache = cache(dir)
	b.Overlay = overlay.Files{}
	var modules []string
	for _, source := range b.Sources {
		modules = append(modules, source.Module)
	}
	if modules == nil {
		modules = []string{""} // The program has commands and no target.
	}
	for _, module := range modules {
		if err := b.addHome(ctx, module); err != nil {
			return nil, err
		}
	}
	maps.Copy(b.Overlay, r.Overlay)
	b.tool = b.homes[modules[0]].With("GOWORK", "off")
	b.tool.Dir = b.cache.work()
	b.tool.GoMod, b.tool.GoWork = filepath.Join(b.tool.Dir, "go.mod"), ""
	b.tool.Flags = b.tool.Flags.Without("mod", "modfile").Set("buildvcs", "false")
	return b, nil
}

// inOrder puts users' packages first and drops repeats, so that one program serves the same targets in any order.
func inOrder(sources []scenario.Source) []scenario.Source {
	return slices.Compact(slices.SortedFunc(slices.Values(sources), func(a, b scenario.Source) int {
		return cmp.Or(cmp.Compare(b.Module, a.Module), cmp.Compare(a.Package, b.Package))
	}))
}

func (b *builder) addHome(ctx context.Context, module string) error {
	if _, known := b.homes[module]; known {
		return nil
	}
	dir, env := module, platform(b.Elsewhere)
	if module == "" {
		dir, env = filepath.Join(string(b.cache), "go"+LeastGo), append(env, "GOWORK=off")
		if err := makeEmptyModule(dir); err != nil {
			return err
		}
	}
	t, files, err := findTool(ctx, dir, env...)
	maps.Copy(b.Overlay, files)
	b.homes[module] = t
	return err
}

// platform returns the variables that keep GOOS and GOARCH from being obeyed, unless the program is to run elsewhere.
func platform(elsewhere bool) []string {
	if elsewhere {
		return nil
	}
	return []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
}

// findTool returns the go command as it runs in a module, and apart from it the overlay of GOFLAGS.
func findTool(ctx context.Context, dir string, env ...string) (gotool.Tool, overlay.Files, error) {
	t, err := gotool.Find(ctx, dir, env...)
	if err != nil {
		return t, nil, err
	}
	// The paths of an overlay are relative to where the user is, as they are for the go command.
	t.Dir = resolved(".")
	files, t, err := overlay.Take(t)
	t.Dir = dir
	if t.Flags.Value("mod") == "mod" {
		t.Flags = t.Flags.Without("mod") // It would let the go command edit the user's go.mod, and fetch what that does not require.
	}
	return t, files, err
}

// makeEmptyModule makes a module in which the go command chooses a toolchain that is new enough for quorumsim.
func makeEmptyModule(dir string) error {
	goMod := filepath.Join(dir, "go.mod")
	if _, err := os.Stat(goMod); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return atomicfile.Write(goMod, []byte("module empty\n\ngo "+LeastGo+"\n"))
}

func (b *builder) key() string { return keyOf(mainText, b.Request, b.homes) }

func keyOf(settings ...any) string {
	hash := sha256.New()
	fmt.Fprint(hash, overlay.RuntimeDigest())
	_ = json.NewEncoder(hash).Encode(settings) // They are plain data.
	return shortSum(hash.Sum(nil))
}
