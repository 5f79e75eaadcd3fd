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
			"The installed Go is not changed. The exit status is that of the go command.",
		Example:            "  simrun go test ./...\n  simrun go build -o simrun ./cmd/simrun",
		DisableFlagParsing: true, DisableFlagsInUseLine: true,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 || slices.Contains([]string{"-h", "--help"}, args[0]) {
				return c.Help()
			}
			cmd, err := overlay.Command(args)
			if err != nil {
				return err
			}
			cmd.Stdin, cmd.Stdout, cmd.Stderr = a.stdin, a.results.file, a.stderr
			if err := cmd.Start(); err != nil {
				return err
			}
			// An error means that it has ended already.
			defer context.AfterFunc(c.Context(), func() { _ = cmd.Process.Signal(os.Interrupt) })()
			err = cmd.Wait()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
				return exitStatus(exit.ExitCode())
			}
			return err
		},
	}
}
