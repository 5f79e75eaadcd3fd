package cli

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

func buildCommand(a *app) *cobra.Command {
	var file string
	c := &cobra.Command{
		Use:   "build [TARGET...] -o FILE",
		Short: "Write a simrun that holds some targets, and needs no Go to run them",
		Long: "Write a simrun that holds some targets, and needs no Go and no source to run them: for batch systems and debuggers.\n" +
			"With no target it holds all those of `simrun list`. It obeys GOOS, GOARCH and CGO_ENABLED.\n\n" + targetHelp,
		Example:           "  simrun build -o campaign\n  simrun build ./mysim etcd -o campaign\n  simrun build store.yaml -o campaign",
		ValidArgsFunction: a.completeTarget,
		RunE:              func(c *cobra.Command, typed []string) error { return a.build(c.Context(), typed, file) },
	}
	c.Flags().StringVarP(&file, "output", "o", "", "write the program to this `FILE`")
	return c
}

func (a *app) build(ctx context.Context, typed []string, file string) error {
	if file == "" {
		return errors.New("build needs -o FILE")
	}
	if err := checkReplaceable(file); err != nil {
		return err
	}
	tool, err := gotool.Find(ctx, ".")
	if err != nil {
		return err
	}
	if len(typed) == 0 {
		typed = a.namesFor(tool)
	}
	c, err := a.gather(ctx, typed)
	if err != nil {
		return err
	}
	if err := a.write(ctx, tool, c, file); err != nil {
		return err
	}
	if err := checkHolds(ctx, file, c.names); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	if a.json {
		return printJSON(a, map[string]string{"file": file})
	}
	fmt.Fprintln(a.stdout, "wrote", text.Printable(file))
	return nil
}

// checkReplaceable refuses to write over anything but a program, as the go command does.
func checkReplaceable(file string) error {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil
	case info.IsDir():
		return fmt.Errorf("-o %s is a folder; name a file", file)
	case info.Mode().IsRegular() && info.Size() == 0:
		return nil
	case info.Mode().IsRegular():
		if _, err := buildinfo.ReadFile(file); err == nil {
			return nil
		}
	}
	return fmt.Errorf("-o %s is there already, and is not a Go program; name another file", file)
}

// namesFor returns the names of all the targets that can run on the system that a tool builds for.
func (a *app) namesFor(tool gotool.Tool) (names []string) {
	unavailable := targetfile.CheckPlatform(tool.Codegen["GOOS"], tool.Codegen["GOARCH"])
	for _, t := range a.targets {
		if unavailable != nil && program.ReferenceTo(t).IsFile() {
			a.noteOnce(t.Name + " is left out: " + unavailable.Error())
			continue
		}
		names = append(names, t.Name)
	}
	return names
}

// A cargo is what a new program is to hold.
type cargo struct {
	packages []program.Reference
	kits     []*kit.Kit
	names    []string // by which it is asked for each
}

// gather builds the target files among some targets.
func (a *app) gather(ctx context.Context, typed []string) (c cargo, err error) {
	refs, err := a.references(typed)
	if err != nil {
		return c, err
	}
	var named []*scenario.Target
	for i, ref := range refs {
		if !ref.IsFile() {
			c.packages, c.names = append(c.packages, ref), append(c.names, typed[i])
			continue
		}
		k, t, err := a.describeFile(ctx, ref)
		if err != nil {
			return c, err
		}
		c.kits, c.names, named = append(c.kits, k), append(c.names, k.Name), append(named, t)
	}
	for _, ref := range c.packages {
		if kitNamed(c.kits, ref.Name) != nil {
			named = append(named, &scenario.Target{Name: ref.Name, Source: ref.Source})
		}
	}
	if err := checkNames(named); err != nil {
		return c, err
	}
	for _, k := range c.kits {
		if err := a.buildKit(ctx, k, true); err != nil {
			return c, err
		}
	}
	return c, nil
}

// write makes the program. For target files alone that is a copy of this one if it will do, so that their shards merge.
func (a *app) write(ctx context.Context, tool gotool.Tool, c cargo, file string) error {
	if c.packages == nil && isLikeSelf(tool) {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		return kit.Pack(file, self, c.kits...)
	}
	request, err := a.request(c.packages)
	if err != nil {
		return err
	}
	request.Elsewhere = true
	a.tellBuilding(c.packages)
	if err := program.Write(ctx, request, file); err != nil {
		return cannotBuild(c.packages, err)
	}
	if c.kits == nil {
		return nil
	}
	return kit.Pack(file, file, c.kits...)
}

// isLikeSelf reports whether this program runs wherever one would that a tool builds.
func isLikeSelf(tool gotool.Tool) bool {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return false
	}
	return !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		wanted, matters := tool.Codegen[s.Key]
		needsLibc := s.Key == "CGO_ENABLED" && s.Value == "1"
		return matters && wanted != s.Value && (strings.HasPrefix(s.Key, "GO") || needsLibc)
	})
}

// checkHolds asks a new program for each target, since only when it runs is it known what its packages export.
// A program for another system cannot be started, and passes.
func checkHolds(ctx context.Context, file string, typed []string) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	for _, target := range typed {
		list := exec.CommandContext(ctx, file, "list", "--json", "--", target)
		list.Env = append(list.Environ(), builtVariable+"=1")
		out, err := list.Output()
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			var answer struct{ Error string }
			_ = json.Unmarshal(out, &answer) // A program that panics gives none.
			return errors.New(cmp.Or(answer.Error, "the program does not start: "+string(exit.Stderr)))
		}
	}
	return nil
}
