package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/scenario"
)

func shrinkCommand(a *app) *cobra.Command {
	var save, target string
	c := &cobra.Command{
		Use:     "shrink FILE",
		Short:   "Minimise a failing scenario",
		Long:    "Minimise a failing scenario. The result is written beside it as NAME-shrunk.yaml, and the file itself is left alone.",
		Example: "  simrun shrink failures/raft-agreement-12.yaml",
		Args:    one("scenario file"),
		RunE: func(c *cobra.Command, args []string) error {
			if err := checkOutputs(args, nil, scenarioOutput(save)); err != nil {
				return err
			}
			t, s, err := a.load(c.Context(), args[0], target)
			if err != nil {
				return err
			}
			if save == "" {
				if err := checkBeside(args[0]); err != nil {
					return err
				}
			}
			w := a.newWorker(t, explore.Pins{})
			defer w.Close()
			shrunk, err := w.Shrink(c.Context(), s)
			if death := (*campaign.Death)(nil); errors.As(err, &death) {
				err = fmt.Errorf("it cannot be shrunk, because %w", err)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			o, err := w.inspect(c.Context(), shrunk.Scenario, inspection{})
			if err != nil {
				return err
			}
			o.File = save
			if save != "" {
				err = saveScenario(c.Context(), save, t, shrunk.Scenario)
			} else {
				stem := strings.TrimSuffix(args[0], filepath.Ext(args[0])) + "-shrunk"
				o.File, err = distill.SaveBeside(stem, scenario.Marshal(t, withSource(t, shrunk.Scenario, filepath.Dir(stem))))
			}
			if err != nil {
				return err
			}
			o.Story = append(o.Story, shrunk.String())
			return a.conclude(o, "replay", o.File)
		},
	}
	c.Flags().StringVar(&save, "save", "", "write the result to this `FILE`")
	addTargetFlag(c, &target)
	return c
}
