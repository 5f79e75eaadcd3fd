package program

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
)

// A pinner makes the program's module take each module of a target from where the target's own module does.
// A requirement would not do: the go command would lift it to the highest version that anyone asks for.
type pinner struct {
	module      *module
	moduleCache string
	shared      []gotool.Module // what quorumsim itself requires
	files       overlay.Files
	scratch     string
	askedBy     map[string]string // the target's package for which each module is pinned
}

// pin pins the modules of a target's package and of all that it imports.
func (p *pinner) pin(packages gotool.Packages) error {
	target := packages[len(packages)-1].ImportPath
	for _, pkg := range packages {
		if pkg.Module == nil || pkg.Module.Path == rootModule || pkg.Module.Path == externalModule {
			continue
		}
		if err := p.pinModuleOf(pkg, target); err != nil {
			return err
		}
	}
	return nil
}

func (p *pinner) pinModuleOf(pkg gotool.Package, target string) error {
	m := *pkg.Module
	if m.Version != "" {
		p.module.require[m.Path] = m.Version
	}
	isShared := slices.ContainsFunc(p.shared, func(s gotool.Module) bool { return s.Path == m.Path })
	if isShared && m.Replace == nil && m.Version != "" {
		// The user's version selection has had quorumsim's wish already, and a vendored copy may lack packages that cli needs.
		return nil
	}
	replacement := gotool.Module{Path: pkg.ModuleDir()}
	_, downloaded := gotool.Below(p.moduleCache, pkg.Dir)
	switch {
	case downloaded && m.Replace != nil:
		replacement = gotool.Module{Path: m.Replace.Path, Version: m.Replace.Version}
	case downloaded:
		replacement = gotool.Module{Path: m.Path, Version: m.Version}
	}
	if earlier, pinned := p.module.replace[m.Path]; pinned {
		if earlier == replacement {
			return nil
		}
		return fmt.Errorf("%s is built with %s and %s with %s, and one program cannot hold both; run them one at a time",
			p.askedBy[m.Path], earlier, target, replacement)
	}
	p.module.replace[m.Path] = replacement
	p.askedBy[m.Path] = target
	if downloaded {
		return nil
	}
	return p.hideRequirements(m, replacement.Path)
}

// hideRequirements gives a module in a folder a go.mod that only names it. A vendored one has none, and another's
// requirements may make sense only with its own replace directives. All that it needs is pinned anyway.
func (p *pinner) hideRequirements(m gotool.Module, dir string) error {
	goMod := "module " + m.Path + "\n"
	if m.GoVersion != "" {
		goMod += "go " + m.GoVersion + "\n"
	}
	return p.files.Put(p.scratch, filepath.Join(dir, "go.mod"), []byte(goMod))
}
