package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

const (
	rootModule     = traceback.Module
	externalFolder = "external"
	externalModule = rootModule + "/" + externalFolder
)

// A Library is where quorumsim's source is: a version that the go command downloads, or else a checkout.
type Library struct{ Version, Checkout string }

func (l Library) String() string { return l.Version + l.Checkout }

// OwnLibrary returns the source that this program was built from, or nothing if that is not here.
func OwnLibrary() Library {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Replace != nil {
				m = m.Replace
			}
			if m.Path == rootModule && m.Sum != "" { // Only what was downloaded has a sum.
				return Library{Version: m.Version}
			}
		}
	}
	_, thisFile, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(thisFile) { // as it is with -trimpath
		return Library{}
	}
	return LibraryAround(filepath.Dir(thisFile))
}

// LibraryAround returns the checkout of quorumsim that a folder is part of, or nothing.
func LibraryAround(dir string) Library {
	switch home, _ := moduleAround(dir); home.path {
	case rootModule:
		return Library{Checkout: home.dir}
	case externalModule:
		return LibraryAround(filepath.Dir(home.dir))
	}
	return Library{}
}

// libraryOf returns the quorumsim that some packages are built with, or nothing if it is neither a release nor a checkout.
func libraryOf(packages gotool.Packages) Library {
	p := packages.Of(rootModule)
	switch {
	case p == nil:
		return Library{}
	case p.Module.Replace == nil && p.Module.Version != "":
		return Library{Version: p.Module.Version}
	}
	return LibraryAround(p.ModuleDir())
}

var errNoLibrary = errors.New("the source that this simrun was built from is not here any more; " +
	"install it again, from a checkout that stays in place or by version")

// A supply is one of quorumsim's two modules, ready for a build.
type supply struct {
	dir         string
	replacement gotool.Module
	sums        string // the lines for go.sum, if it was downloaded
}

func inFolder(dir string) supply { return supply{dir: dir, replacement: gotool.Module{Path: dir}} }

// A download is what `go mod download` says of a module.
type download struct {
	Path, Version, Dir, Sum, GoModSum string
	Origin                            struct{ Hash string }
}

func (d download) supply() supply {
	sums := fmt.Sprintf("%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", d.Path, d.Version, d.Sum, d.GoModSum)
	return supply{d.Dir, gotool.Module{Path: d.Path, Version: d.Version}, sums}
}

func fetch(ctx context.Context, t gotool.Tool, module, version string) (download, error) {
	// With -json the go command would put its complaint among the results.
	if _, err := t.Output(ctx, "mod", "download", module+"@"+version); err != nil {
		return download{}, err
	}
	downloads, err := gotool.JSON[download](ctx, t, "mod", "download", "-json", module+"@"+version)
	if err != nil {
		return download{}, err
	}
	return downloads[0], nil
}

// supplies returns the root module and, if it is needed, the second one, by their paths.
func (l Library) supplies(ctx context.Context, t gotool.Tool, external bool) (map[string]supply, error) {
	supplies := map[string]supply{}
	switch {
	case l.Checkout != "":
		supplies[rootModule] = inFolder(l.Checkout)
		if external {
			supplies[externalModule] = inFolder(filepath.Join(l.Checkout, externalFolder))
		}
		return supplies, nil
	case l.Version == "":
		return nil, errNoLibrary
	}
	root, err := fetch(ctx, t, rootModule, l.Version)
	if err != nil {
		return nil, err
	}
	supplies[rootModule] = root.supply()
	if !external {
		return supplies, nil
	}
	second, err := fetchExternal(ctx, t, root)
	supplies[externalModule] = second.supply()
	return supplies, err
}

var commitOfPseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

// fetchExternal gets the second module from the root module's commit, so that a release needs only one tag.
// If the commit is not known, it takes the second module's own tag of the same version.
func fetchExternal(ctx context.Context, t gotool.Tool, root download) (download, error) {
	// A commit is always looked up on the network, and a version is not once it has been downloaded. So the version is noted.
	notes, err := gotool.Cache("versions")
	if err != nil {
		return download{}, err
	}
	note := filepath.Join(notes, root.Version)
	noted, _ := os.ReadFile(note)
	query := root.Version
	switch commit := commitOfPseudoVersion.FindStringSubmatch(root.Version); {
	case len(noted) > 0:
		query = string(noted)
	case commit != nil:
		query = commit[1]
	case root.Origin.Hash != "":
		query = root.Origin.Hash
	}
	second, err := fetch(ctx, t, externalModule, query)
	if err != nil {
		return download{}, err
	}
	return second, atomicfile.Write(note, []byte(second.Version))
}
