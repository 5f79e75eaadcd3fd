package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/internal/tools/overlay"
)

func goCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "go ARGS...",
		Short: "Run the go command with the deterministic runtime",
		Long: "Run the go command with the deterministic runtime, which targets that have goroutines need.\n\n" +
			"The runtime is a patched copy of some files of your own Go 1.26 or 1.27, kept in your cache directory.\n" +
			"An -overlay of your own, in the arguments or in GOFLAGS, is merged with it, and may replace files of dependencies.\n" +
			"The installed Go is not changed. The exit status is that of the go command.",
		Example:            "  simrun go test ./...\n  simrun go test -overlay bug.json ./...",
		DisableFlagParsing: true, DisableFlagsInUseLine: true,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 || slices.Contains([]string{"-h", "--help"}, args[0]) {
				return c.Help()
			}
			return a.runGo(c.Context(), args)
		},
	}
}

func (a *app) runGo(ctx context.Context, args []string) error {
	scratch, err := os.MkdirTemp("", "quorumsim-go-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cmd, err := overlay.Command(ctx, args, scratch)
	if err != nil {
		return err
	}
	return a.runInstead(cmd)
}

// runInstead gives a command this one's streams, and ends with its exit status.
func (a *app) runInstead(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.stdin, a.results.file, a.stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exitStatus(exit.ExitCode())
	}
	return err
}
