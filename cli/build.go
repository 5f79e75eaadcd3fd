package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/program"
)

func buildCommand(a *app) *cobra.Command {
	var file string
	c := &cobra.Command{
		Use:   "build [TARGET...] -o FILE",
		Short: "Write a simrun that holds some targets, and needs no Go to run them",
		Long: "Write a simrun that holds some targets, and needs no Go and no source to run them: for batch systems and debuggers.\n" +
			"With no target it holds all those of `simrun list`. It obeys GOOS, GOARCH and CGO_ENABLED.\n\n" + targetHelp,
		Example:           "  simrun build -o campaign\n  simrun build ./mysim etcd -o campaign",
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
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return fmt.Errorf("-o %s is a folder; name a file", file)
	}
	if len(typed) == 0 {
		typed = namesOf(a.targets)
	}
	refs, err := a.references(typed)
	if err != nil {
		return err
	}
	request, err := a.request(refs)
	if err != nil {
		return err
	}
	request.Elsewhere = true
	a.tellBuilding(refs)
	if err := program.Write(ctx, request, file); err != nil {
		return cannotBuild(refs, err)
	}
	if err := checkHolds(ctx, file, typed); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	if a.json {
		return printJSON(a, map[string]string{"file": file})
	}
	fmt.Fprintln(a.stdout, "wrote", text.Printable(file))
	return nil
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
