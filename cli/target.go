package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

// targetHelp ends the help of each command that takes a target.
const targetHelp = "A target is a name from `simrun list`, a Go package that exports one, such as ./mysim, or a target file,\n" +
	"such as store.yaml. Of several in one package, choose as in ./mysim:NAME.\n" +
	"What is not part of this program is built, and kept in a cache."

// reference reads what a user has typed for a target.
func (a *app) reference(typed string) (program.Reference, error) {
	t, err := scenario.Find(typed, a.targets...)
	if err == nil {
		return program.ReferenceTo(t), nil
	}
	info, statErr := os.Stat(typed)
	exists := statErr == nil
	switch {
	case program.IsFile(typed) && (!exists || !info.IsDir()):
		return a.fileReference(typed)
	case exists && !info.IsDir():
		return program.Reference{}, fmt.Errorf("%s is a file, but not a target file, whose name ends in .yaml", typed)
	case program.IsPackage(typed):
		return program.ParsePackage(typed)
	case exists && info.IsDir():
		return program.Reference{}, fmt.Errorf("unknown target %q; for the package in that folder, write ./%s", typed, typed)
	}
	return program.Reference{}, fmt.Errorf("%w (a package is named as . or ./folder)", err)
}

// held returns this program's own targets that come from a reference's source.
func (a *app) held(ref program.Reference) (targets []*scenario.Target) {
	for _, t := range a.targets {
		// The same package, named as a user's, is built from the source as it is now.
		fromThere := t.Source.Package == ref.Source.Package && (t.Source.Module == "") == (ref.Source.Module == "")
		if fromThere && !program.IsStandIn(t) {
			targets = append(targets, t)
		}
	}
	return targets
}

// need makes sure that this program holds the packages of some references.
// If it does not, it hands the command over to one that does, and returns only if that fails.
func (a *app) need(ctx context.Context, refs ...program.Reference) error {
	refs = slices.DeleteFunc(slices.Clone(refs), program.Reference.IsFile)
	for _, ref := range refs {
		switch {
		case a.held(ref) != nil:
		case a.handover.built:
			return program.NoTarget(ref.Source.Package)
		default:
			return a.handOver(ctx, refs)
		}
	}
	return nil
}

// choose returns the one target of this program that a reference means.
func (a *app) choose(ref program.Reference) (*scenario.Target, error) {
	held := a.held(ref)
	if ref.Name == "" && len(held) > 1 {
		return nil, fmt.Errorf("%s exports several targets; choose from %s, by adding as in :%s",
			ref.Source.Package, strings.Join(namesOf(held), ", "), held[0].Name)
	}
	t := held[0]
	if ref.Name != "" {
		named, err := scenario.Find(ref.Name, held...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ref.Source.Package, err)
		}
		t = named
	}
	return t, a.checkNameOf(t)
}

// checkNameOf refuses a target that shares its name, since workers, scenarios and results know it by that alone.
func (a *app) checkNameOf(t *scenario.Target) error {
	for _, other := range a.targets {
		if other != t && t.Source.Package != "" && strings.EqualFold(other.Name, t.Name) {
			return fmt.Errorf("two targets are named %s, in %s and in %s; give each a Name of its own",
				t.Name, t.Source.Package, other.Source.Package)
		}
	}
	return nil
}

// obtain returns the target of a reference, from whichever program holds it.
func (a *app) obtain(ctx context.Context, ref program.Reference) (*scenario.Target, error) {
	if ref.IsFile() {
		return a.openFile(ctx, ref)
	}
	if err := a.need(ctx, ref); err != nil {
		return nil, err
	}
	return a.choose(ref)
}

// typedTargets returns the targets that a user has typed, if they can run.
func (a *app) typedTargets(ctx context.Context, typed ...string) ([]*scenario.Target, error) {
	refs, err := a.references(typed)
	if err != nil {
		return nil, err
	}
	if err := a.need(ctx, refs...); err != nil {
		return nil, err
	}
	var targets []*scenario.Target
	for _, ref := range refs {
		t, err := a.obtain(ctx, ref)
		if err != nil {
			return nil, err
		}
		if t.Unavailable != nil {
			return nil, t.Unavailable
		}
		targets = append(targets, t)
	}
	return targets, checkNames(targets)
}

// checkNames is checkNameOf among the targets of one command. A target file may take the name of any other target.
func checkNames(targets []*scenario.Target) error {
	for i, t := range targets {
		for _, other := range targets[:i] {
			if other.Source != t.Source && strings.EqualFold(other.Name, t.Name) {
				return fmt.Errorf("two targets are named %s; give the one in %s a name of its own",
					t.Name, cmp.Or(t.Source.File, other.Source.File))
			}
		}
	}
	return nil
}

func (a *app) references(typed []string) ([]program.Reference, error) {
	var refs []program.Reference
	for _, one := range typed {
		ref, err := a.reference(one)
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// addTargetFlag adds the flag by which a user says where the target of a file is.
func addTargetFlag(c *cobra.Command, typed *string) {
	c.Flags().StringVar(typed, "target", "", "take the target from this `PACKAGE` or target file, whatever is recorded")
}

// recordedTarget returns the target that a file in some folder names, or else the one that --target does.
func (a *app) recordedTarget(ctx context.Context, recorded program.Reference, dir, typed string) (*scenario.Target, error) {
	if typed != "" {
		ref, err := a.reference(typed)
		if err != nil {
			return nil, err
		}
		return a.obtainNamed(ctx, ref, recorded.Name)
	}
	t, err := scenario.Find(recorded.Name, a.targets...)
	switch {
	case err != nil && recorded.Source == scenario.Source{}:
		return nil, withTargetHint(err)
	case err == nil && a.isMeant(t, recorded.Source):
		return a.obtain(ctx, program.ReferenceTo(t))
	}
	source, err := program.Locate(recorded.Source, dir)
	if err != nil {
		return nil, withTargetHint(err)
	}
	return a.obtainNamed(ctx, program.Reference{Source: source}, recorded.Name)
}

// obtainNamed returns the target of a name from a reference's source.
func (a *app) obtainNamed(ctx context.Context, ref program.Reference, name string) (*scenario.Target, error) {
	if !ref.IsFile() {
		ref.Name = name
	}
	t, err := a.obtain(ctx, ref)
	if err == nil && !strings.EqualFold(t.Name, name) {
		return nil, fmt.Errorf("it is for the target %s, and %s holds %s; give the two the same name",
			name, kit.FromHere(ref.Source.File), t.Name)
	}
	return t, err
}

func withTargetHint(err error) error {
	return fmt.Errorf("%w (a target of your own can be named with --target PACKAGE or --target FILE)", err)
}

// isMeant reports whether a target of the right name is the one that a file means.
// The targets of a user's own main always are, and so are those that this executable carries.
func (a *app) isMeant(t *scenario.Target, recorded scenario.Source) bool {
	if recorded == (scenario.Source{}) || t.Source.Package == "" || kitNamed(a.carried, t.Name) != nil {
		return true
	}
	return t.Source.Package == recorded.Package && t.Source.Module != ""
}

func namesOf(targets []*scenario.Target) (names []string) {
	for _, t := range targets {
		names = append(names, text.Printable(t.Name))
	}
	return names
}

// completeTarget completes a target's name in the shell, or else a folder or a target file.
func (a *app) completeTarget(_ *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
	names := namesOf(a.targets)
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, begun) }) {
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}
