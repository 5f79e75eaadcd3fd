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
	for _, source := range b.Sources {
		if err := b.addHome(ctx, source.Module); err != nil {
			return nil, err
		}
	}
	maps.Copy(b.Overlay, r.Overlay)
	b.tool = b.homes[b.Sources[0].Module].With("GOWORK", "off")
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
	var env []string
	if !b.Elsewhere {
		env = []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}
	}
	dir := module
	if module == "" {
		dir, env = filepath.Join(string(b.cache), "go"+LeastGo), append(env, "GOWORK=off")
		if err := makeEmptyModule(dir); err != nil {
			return err
		}
	}
	t, err := gotool.Find(ctx, dir, env...)
	if err != nil {
		return err
	}
	// The paths of an overlay are relative to where the user is, as they are for the go command.
	t.Dir = resolved(".")
	files, t, err := overlay.Take(t)
	if err != nil {
		return err
	}
	t.Dir = dir
	maps.Copy(b.Overlay, files)
	if t.Flags.Value("mod") == "mod" {
		t.Flags = t.Flags.Without("mod") // It would let the go command edit the user's go.mod, and fetch what that does not require.
	}
	b.homes[module] = t
	return nil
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

// key names all that decides the program, apart from the contents of its inputs.
func (b *builder) key() string {
	hash := sha256.New()
	fmt.Fprint(hash, mainText, overlay.RuntimeDigest())
	_ = json.NewEncoder(hash).Encode([]any{b.Request, b.homes}) // They are plain data.
	return shortSum(hash.Sum(nil))
}
