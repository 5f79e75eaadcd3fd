package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

// fileReference reads what a user has typed for a target file.
func (a *app) fileReference(typed string) (program.Reference, error) {
	if _, err := os.Stat(typed); err != nil {
		return program.Reference{}, fmt.Errorf("there is no target file %s; for an example, run %s", typed, a.command("init", "--program"))
	}
	return program.Reference{Source: program.FileSource(typed)}, nil
}

// takeCarried lists the targets that this executable carries, in place of any others of their names.
func (a *app) takeCarried() (err error) {
	a.carried, err = kit.Carried()
	if err != nil {
		return err
	}
	for _, k := range slices.Backward(a.carried) {
		t, err := k.Target()
		if err != nil {
			return err
		}
		t.Setup = nil // It stands in until its programs are needed.
		isNamesake := func(other *scenario.Target) bool { return strings.EqualFold(other.Name, t.Name) }
		a.targets = slices.Insert(slices.DeleteFunc(slices.Clone(a.targets), isNamesake), 0, t)
	}
	return nil
}

func kitNamed(kits []*kit.Kit, name string) *kit.Kit {
	for _, k := range kits {
		if strings.EqualFold(k.Name, name) {
			return k
		}
	}
	return nil
}

// readKit returns the kit of a reference to a target file, which has yet to be built.
func (a *app) readKit(ctx context.Context, ref program.Reference) (*kit.Kit, error) {
	if k := kitNamed(a.carried, ref.Name); k != nil {
		return k, nil
	}
	var k *kit.Kit
	err := abandonable(ctx, func() (err error) {
		k, err = kit.Read(ctx, program.OwnLibrary(), ref)
		return err
	})
	if errors.Is(err, targetfile.ErrScenario) {
		return nil, fmt.Errorf("%w; to run it, use %s", err, a.command("replay", kit.FromHere(ref.Source.File)))
	}
	if err != nil {
		return nil, err
	}
	return k, nil
}

// describeFile returns the target of a target file without its programs.
func (a *app) describeFile(ctx context.Context, ref program.Reference) (*kit.Kit, *scenario.Target, error) {
	k, err := a.readKit(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	t, err := k.Target()
	return k, t, err
}

// openFile returns the target of a target file, ready to run, and keeps its kit for the workers.
func (a *app) openFile(ctx context.Context, ref program.Reference) (*scenario.Target, error) {
	k, t, err := a.describeFile(ctx, ref)
	if err != nil || t.Unavailable != nil {
		return t, err
	}
	if err := a.buildKit(ctx, k, false); err != nil {
		return nil, err
	}
	a.kits = append(a.kits, k)
	return k.Target()
}

func (a *app) buildKit(ctx context.Context, k *kit.Kit, elsewhere bool) error {
	known := k.Path
	if k.Source.Package != "" {
		known = k.Name // Its file is no concern of the user's.
	}
	begin := func() { fmt.Fprintln(a.stderr, "building the programs of", text.Printable(known)) }
	return k.Build(ctx, targetfile.Building{Elsewhere: elsewhere, Begin: begin})
}

// adopt makes the targets of the parent's kits those of their names, in the child.
func (a *app) adopt(kits []*kit.Kit) error {
	for _, k := range kits {
		t, err := k.Target()
		if err != nil {
			return err
		}
		t.Source = scenario.Source{} // It is now part of this program.
		a.targets = slices.Concat([]*scenario.Target{t}, a.targets)
	}
	return nil
}
