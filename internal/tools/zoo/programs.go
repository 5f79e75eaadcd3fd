package zoo

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/targetfile"
)

// A pair is the node and the client of a target file. Their recipe gives this very simrun, carrying the two.
type pair struct {
	sound    *kit.Kit
	mains    []*program.Main
	packages []gotool.Packages
	builder  *Builder
}

func (b *Builder) fromFile(ctx context.Context, ref program.Reference) (*recipe, error) {
	k, err := kit.Read(ctx, b.library(), ref)
	if err != nil {
		return nil, err
	}
	if err := k.Build(ctx, targetfile.Building{}); err != nil {
		return nil, err
	}
	f, err := k.File()
	if err != nil {
		return nil, err
	}
	p := &pair{sound: k, builder: b}
	r := &recipe{target: k.Name, build: p.build}
	for _, written := range []string{f.Node.Go, f.Client.Go} {
		main, err := program.NewMain(ctx, filepath.Dir(k.Path), written, false)
		if err != nil {
			return nil, err
		}
		packages, err := main.Packages(ctx, b.scratch)
		if err != nil {
			return nil, err
		}
		p.mains, p.packages = append(p.mains, main), append(p.packages, packages)
		r.packages = append(r.packages, packages...)
	}
	return r, nil
}

func (p *pair) build(ctx context.Context, files overlay.Files, path string) error {
	planted, scratch := *p.sound, p.builder.scratch
	for i, part := range planted.Programs() {
		if !p.hasBug(p.packages[i], files) {
			continue
		}
		main := *p.mains[i]
		main.Overlay = maps.Clone(main.Overlay)
		maps.Copy(main.Overlay, files)
		part.Executable = filepath.Join(scratch, fmt.Sprint("program", i))
		if err := main.Write(ctx, scratch, part.Executable); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return kit.Pack(path, self, &planted)
}

// hasBug reports whether an overlay replaces a file of some packages in another way than the user's own does.
func (p *pair) hasBug(packages gotool.Packages, files overlay.Files) bool {
	for _, pkg := range packages {
		for _, source := range pkg.Sources() {
			if files[source] != p.builder.files[source] {
				return true
			}
		}
	}
	return false
}
