package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

// targetHelp ends the help of each command that takes a target.
const targetHelp = "A target is a name from `simrun list`, or a Go package that exports one, such as ./mysim.\n" +
	"Of several in one package, choose as in ./mysim:NAME. What is not part of this program is built, and kept in a cache."

// reference reads what a user has typed for a target.
func (a *app) reference(typed string) (program.Reference, error) {
	t, err := scenario.Find(typed, a.targets...)
	if err == nil {
		return program.Reference{Name: t.Name, Source: t.Source}, nil
	}
	info, statErr := os.Stat(typed)
	exists := statErr == nil
	switch {
	case exists && info.Mode().IsRegular():
		return program.Reference{}, fmt.Errorf("%s is a file, not a target; to run a scenario file, use %s",
			typed, a.command("replay", typed))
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
		t, err := a.choose(ref)
		if err != nil {
			return nil, err
		}
		if t.Unavailable != nil {
			return nil, t.Unavailable
		}
		targets = append(targets, t)
	}
	return targets, nil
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
	c.Flags().StringVar(typed, "target", "", "take the target from this `PACKAGE`, whatever the file says")
}

// recordedTarget returns the target that a file in some folder names, or else the one that --target does.
func (a *app) recordedTarget(ctx context.Context, recorded program.Reference, dir, typed string) (*scenario.Target, error) {
	if typed != "" {
		ref, err := a.reference(typed)
		if err != nil {
			return nil, err
		}
		ref.Name = recorded.Name
		return a.obtain(ctx, ref)
	}
	t, err := scenario.Find(recorded.Name, a.targets...)
	switch {
	case err != nil && recorded.Source.Package == "":
		return nil, withTargetHint(err)
	case err == nil && isMeant(t, recorded.Source):
		return a.obtain(ctx, program.Reference{Name: t.Name, Source: t.Source})
	}
	recorded.Source, err = program.Locate(recorded.Source, dir)
	if err != nil {
		return nil, withTargetHint(err)
	}
	return a.obtain(ctx, recorded)
}

func withTargetHint(err error) error {
	return fmt.Errorf("%w (a target of your own can be named with --target PACKAGE)", err)
}

// isMeant reports whether a target of the right name is the one that a file means. The targets of a user's own main always are.
func isMeant(t *scenario.Target, recorded scenario.Source) bool {
	return recorded.Package == "" || t.Source.Package == "" || t.Source.Package == recorded.Package && t.Source.Module != ""
}

func namesOf(targets []*scenario.Target) (names []string) {
	for _, t := range targets {
		names = append(names, text.Printable(t.Name))
	}
	return names
}

// completeTarget completes a target's name in the shell, or else a folder.
func (a *app) completeTarget(_ *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
	if program.IsPackage(begun) {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return namesOf(a.targets), cobra.ShellCompDirectiveNoFileComp
}
