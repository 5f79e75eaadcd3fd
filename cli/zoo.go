package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/zoo"
	"github.com/quorumsim/quorumsim/internal/worker/child"
	"github.com/quorumsim/quorumsim/scenario"
)

func zooCommand(a *app) *cobra.Command {
	var (
		hunt      = zoo.Hunt{Seed: 1}
		dir, main string
	)
	c := &cobra.Command{
		Use:   "zoo [NAME...] [-- ARGS]",
		Short: "Plant known bugs and time their discovery",
		Long: "Plant known bugs and time their discovery. It needs a checkout and the go command.\n" +
			"With one name it also prints that bug's shrunk story; with -- ARGS it runs any command on that build.\n" +
			"It exits 3 if a bug was missed.",
		Example: "  simrun zoo\n  simrun zoo raft-figure-8\n  simrun zoo raft-figure-8 -- fuzz raft --keep-going\n" +
			"  simrun zoo --bugs mybugs",
		RunE: func(c *cobra.Command, args []string) error {
			names, passed := args, []string(nil)
			if dash := c.ArgsLenAtDash(); dash >= 0 {
				names, passed = args[:dash], args[dash:]
				if dash != 1 || len(passed) == 0 {
					return errors.New("-- takes one bug before it and a command after it")
				}
			}
			if hunt.Starts < 1 || hunt.CPU <= 0 {
				return errors.New("--starts and --cpu must be above zero")
			}
			bugs, err := zoo.Load(dir, names...)
			if err != nil {
				return err
			}
			builder, err := zoo.NewBuilder(c.Context(), main, a.targets...)
			if err != nil {
				return err
			}
			defer builder.Close()
			if passed != nil {
				return a.runPlanted(c.Context(), builder, bugs[0], passed)
			}
			return a.hunt(c.Context(), &hunt, builder, bugs)
		},
	}
	flags := c.Flags()
	flags.StringVar(&dir, "bugs", "testdata/zoo", "the `DIR` of bug files")
	flags.StringVar(&main, "main", "", "the main `PACKAGE` to plant them in (default: what simrun builds for the target, or ./cmd/simrun)")
	flags.IntVar(&hunt.Starts, "starts", 10, "hunt each bug from `N` independent first seeds")
	addSeedFlag(c, &hunt.Seed, "the first start's first seed `N` (default 1)")
	flags.DurationVar(&hunt.CPU, "cpu", 10*time.Second, "give up a start after this much CPU `TIME`")
	flags.Uint64Var(&hunt.Runs, "runs", 0, "give up a start after `N` runs instead, which is the same on any machine")
	flags.StringVar(&hunt.Strategy, "strategy", explore.Mixed, "how seeds are drawn: mixed, or uniform as a baseline")
	flags.BoolVar(&hunt.NoShrink, "no-shrink", false, "only time the discovery")
	return c
}

func (a *app) runPlanted(ctx context.Context, builder *zoo.Builder, bug *zoo.Bug, args []string) error {
	planted, err := builder.Build(ctx, bug)
	if err != nil {
		return err
	}
	flags, err := builder.Variable(ctx, bug)
	if err != nil {
		return err
	}
	command := exec.Command(planted, args...) // It gets an interruption from the terminal, and ends in its own way.
	child.Tie(command)
	command.Env = append(command.Environ(), flags, nameVariable+"="+a.command(os.Args[1:slices.Index(os.Args, "--")+1]...))
	return a.runInstead(command)
}

func (a *app) hunt(ctx context.Context, hunt *zoo.Hunt, builder *zoo.Builder, bugs []*zoo.Bug) error {
	var result struct {
		Bugs []*zoo.Catch `json:"bugs"`
	}
	table := a.stdout
	if a.json {
		table = a.stderr
	}
	const row = "%-32s %-18s %6s %10s %9s %8s %7s %4s\n"
	fmt.Fprintf(table, row, "bug", "check", "found", "median CPU", "worst CPU", "runs", "faults", "ops")
	for _, bug := range bugs {
		c, err := hunt.Run(ctx, builder, bug)
		if err != nil {
			return err
		}
		result.Bugs = append(result.Bugs, c)
		fmt.Fprintf(table, row, text.Printable(c.Name), text.Printable(c.Check), fmt.Sprintf("%d/%d", c.Finds, c.Starts),
			fmt.Sprintf("%.3fs", c.MedianCPU), fmt.Sprintf("%.3fs", c.WorstCPU),
			text.Number(int(c.MedianRuns)), fmt.Sprint(c.Faults), fmt.Sprint(c.Operations))
		if c.Others > 0 {
			fmt.Fprintf(table, "  past %s of the dependency's own\n", text.Count(c.Others, "failure"))
		}
	}
	if !a.json {
		a.tellCatches(bugs[0], result.Bugs)
	} else if err := printJSON(a, result); err != nil {
		return err
	}
	if slices.ContainsFunc(result.Bugs, func(c *zoo.Catch) bool { return !c.Found }) {
		return exitInconclusive
	}
	return nil
}

func (a *app) tellCatches(first *zoo.Bug, catches []*zoo.Catch) {
	if c := catches[0]; len(catches) == 1 {
		fmt.Fprintf(a.stdout, "\nplanted: %s (%s)\n", text.Printable(first.Wrong), text.Printable(first.Report))
		if c.Scenario != "" {
			fmt.Fprintf(a.stdout, "\n%s %s: %s\n%s\n\n%s", a.verdictWord(scenario.Fail),
				text.Printable(c.Check), text.Printable(c.Message), strings.Join(c.Story, "\n"), c.Scenario)
		}
		return
	}
	var times []float64
	logs := 0.0
	for _, c := range catches {
		times = append(times, c.MedianCPU)
		logs += math.Log(c.MedianCPU)
	}
	fmt.Fprintf(a.stdout, "\nCPU seconds to a bug: median %.3f, worst %.3f, geometric mean %.3f\n",
		zoo.Median(times), slices.Max(times), math.Exp(logs/float64(len(times))))
}
