package overlay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// leaveModuleCache respells the files that lie in the module cache, where the go command refuses to replace any.
// It does not refuse a link to a folder there. So a downloaded toolchain is run through a link, and a module is
// replaced by one, in a go.mod or go.work that is itself only part of the overlay.
func (f Files) leaveModuleCache(ctx context.Context, t gotool.Tool, scratch string) (Files, gotool.Tool, error) {
	respelt, links, toolchain := Files{}, map[gotool.Module]string{}, t.Root
	for file, replacement := range f {
		module, dir, cached := cachedModule(t.ModuleCache, file)
		if !cached {
			respelt[file] = replacement
			continue
		}
		link, err := linkTo(dir)
		if err != nil {
			return nil, t, err
		}
		respelt[link+strings.TrimPrefix(file, dir)] = replacement
		if dir == toolchain {
			t.Root = link
		} else {
			links[module] = link
		}
	}
	if len(links) == 0 {
		return respelt, t, nil
	}
	return respelt, t, respelt.replaceModules(ctx, t, links, scratch)
}

// OutsideModuleCache returns the files that can be applied while the go command is still free to edit go.mod.
func (f Files) OutsideModuleCache(t gotool.Tool) Files {
	outside := Files{}
	for file, replacement := range f {
		if _, cached := gotool.Below(t.ModuleCache, file); !cached {
			outside[file] = replacement
		}
	}
	return outside
}

// The module cache writes a capital letter as an exclamation mark and the small one.
var escapedCapital = regexp.MustCompile(`![a-z]`)

// cachedModule returns the module of the cache that a file belongs to, and its folder.
func cachedModule(cache, file string) (module gotool.Module, dir string, cached bool) {
	relative, inCache := gotool.Below(cache, file)
	path, rest, versioned := strings.Cut(filepath.ToSlash(relative), "@")
	if !inCache || !versioned {
		return module, "", false
	}
	version, _, _ := strings.Cut(rest, "/")
	unescape := func(s string) string {
		return escapedCapital.ReplaceAllStringFunc(s, func(escaped string) string { return strings.ToUpper(escaped[1:]) })
	}
	return gotool.Module{Path: unescape(path), Version: unescape(version)}, filepath.Join(cache, path+"@"+version), true
}

// linkTo returns a link to a folder. It is always the same one, since the go command caches what it compiles by path.
func linkTo(dir string) (string, error) {
	if !exists(dir) {
		return "", fmt.Errorf("the overlay replaces a file in %s, which is not in the module cache; run go mod download", dir)
	}
	cache, err := gotool.Cache("links")
	if err != nil {
		return "", err
	}
	link := filepath.Join(cache, shortHash(dir))
	if err := os.Symlink(dir, link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return link, nil
}

// replaceModules adds the go.mod or go.work that replaces modules by their links.
func (f Files) replaceModules(ctx context.Context, t gotool.Tool, links map[gotool.Module]string, scratch string) error {
	kind, manifest := "mod", t.ModFile()
	if t.GoWork != "" {
		kind, manifest = "work", t.GoWork
	}
	if manifest == "" {
		return errors.New("the overlay replaces a file of a dependency, which is possible only inside a module")
	}
	replacements, err := f.replacementsInForce(ctx, t)
	if err != nil {
		return err
	}
	edit := []string{kind, "edit", "-print", "-fmt"}
	for module, link := range links {
		for _, old := range namesOf(module, replacements) {
			edit = append(edit, "-replace="+strings.TrimSuffix(old.Path+"@"+old.Version, "@")+"="+link)
		}
		// A module that is older than go.mod has none, and a replacement must.
		if goMod := filepath.Join(link, "go.mod"); !exists(f.Source(goMod)) {
			if err := f.Put(scratch, goMod, []byte("module "+module.Path+"\n")); err != nil {
				return err
			}
		}
	}
	contents, err := t.Output(ctx, append(edit, f.Source(manifest))...)
	if err != nil {
		return err
	}
	return f.Put(scratch, manifest, contents)
}

// replacementsInForce returns the replace directives of the main modules and of their workspace.
func (f Files) replacementsInForce(ctx context.Context, t gotool.Tool) (map[gotool.Module]gotool.Module, error) {
	files, err := t.ModFiles(ctx)
	if err != nil {
		return nil, err
	}
	replacements := map[gotool.Module]gotool.Module{}
	read := func(kind, file string) error {
		manifest, err := t.ReadManifest(ctx, kind, f.Source(file))
		for _, r := range manifest.Replace {
			replacements[r.Old] = r.New
		}
		return err
	}
	for _, file := range files {
		if err := read("mod", file); err != nil {
			return nil, err
		}
	}
	if t.GoWork != "" {
		return replacements, read("work", t.GoWork)
	}
	return replacements, nil
}

// namesOf returns the requirements that lead to a module: those that it replaces, and its own unless that is replaced.
func namesOf(module gotool.Module, replacements map[gotool.Module]gotool.Module) (names []gotool.Module) {
	replaced := false
	for old, replacement := range replacements {
		if replacement == module {
			names = append(names, old)
		}
		if old == module || old == (gotool.Module{Path: module.Path}) {
			replaced = true
		}
	}
	if !replaced {
		names = append(names, module)
	}
	return names
}
