package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/scenario"
)

func runCommand(a *app) *cobra.Command {
	var (
		pins explore.Pins
		how  inspectFlags
		seed uint64
		save string
	)
	c := &cobra.Command{
		Use:     "run TARGET --seed N",
		Short:   "Make the run that a campaign with the same flags makes for one seed",
		Long:    "Make the run that a campaign with the same flags makes for one seed.\n\n" + targetHelp,
		Example: "  simrun run raft --seed 4711 --trace\n  simrun run pbft --seed 7 --nodes 7 --save seven.yaml",
		Args:    one("target"), ValidArgsFunction: a.completeTarget,
		RunE: func(c *cobra.Command, args []string) error {
			g, err := a.generator(c.Context(), args[0], pins)
			if err != nil {
				return err
			}
			if err := checkOutputs(nil, nil, append(how.outputs(), scenarioOutput(save))...); err != nil {
				return err
			}
			if !c.Flags().Changed("seed") {
				seed = campaign.RandomStart()
			}
			s, err := g.Scenario(seed)
			if err != nil {
				return err
			}
			o, err := a.inspect(c.Context(), g.Target, s, &how)
			if err != nil {
				return err
			}
			again := append([]string{"run", args[0], "--seed", fmt.Sprint(seed)}, g.Pins.Flags()...)
			if save != "" {
				s.Recorded, o.File, again = scenario.Recorded{Check: o.Check, Fingerprint: o.Fingerprint}, save, []string{"replay", save}
				if err := saveScenario(c.Context(), save, g.Target, s); err != nil {
					return err
				}
			}
			return a.conclude(o, again...)
		},
	}
	addSeedFlag(c, &seed, "the seed `N`; a random one if it is not given")
	c.Flags().StringVar(&save, "save", "", "write the run's scenario to a `FILE`")
	addSearchFlags(c, &pins)
	how.add(c)
	return c
}

func replayCommand(a *app) *cobra.Command {
	var how inspectFlags
	var target string
	c := &cobra.Command{
		Use:     "replay FILE",
		Short:   "Run a scenario file",
		Example: "  simrun replay failures/raft-linearizability-3.yaml --html run.html",
		Args:    one("scenario file"),
		RunE: func(c *cobra.Command, args []string) error {
			if err := checkOutputs(args, nil, how.outputs()...); err != nil {
				return err
			}
			t, s, err := a.load(c.Context(), args[0], target)
			if err != nil {
				return err
			}
			o, err := a.inspect(c.Context(), t, s, &how)
			if err != nil {
				return err
			}
			unfinished := o.Verdict == scenario.Unknown && o.Fingerprint == ""
			if was := s.Recorded.Fingerprint; was != "" && was != o.Fingerprint && !unfinished {
				fmt.Fprintf(a.stderr, "note: this is not the run that was recorded (fingerprint %q, now %q): "+
					"the code or the file has changed\n", was, o.Fingerprint)
			}
			if target != "" {
				return a.conclude(o, "replay", args[0], "--target", target)
			}
			return a.conclude(o, "replay", args[0])
		},
	}
	addTargetFlag(c, &target)
	how.add(c)
	return c
}

// conclude reports one run, with the arguments that make it again, and returns its exit status.
func (a *app) conclude(o *outcome, again ...string) error {
	if a.json {
		return cmp.Or(printJSON(a, o), statusOf(o.Verdict))
	}
	a.tell(o)
	if o.Verdict == scenario.Fail {
		a.tellReplay(again...)
	}
	return statusOf(o.Verdict)
}
