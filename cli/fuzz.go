package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/scenario"
)

const (
	defaultCampaign = 10 * time.Second
	maxWorkers      = 1024
)

// saving is what becomes of a campaign's failures.
type saving struct {
	out      string
	noShrink bool
}

func (s *saving) addFlags(c *cobra.Command) {
	c.Flags().StringVar(&s.out, "out", "failures", "save failures in this `DIR`")
	c.Flags().BoolVar(&s.noShrink, "no-shrink", false, "save failures as they were drawn")
}

type fuzzFlags struct {
	saving
	pins         explore.Pins
	campaign     explore.Campaign
	seeds, shard string
	workers      int
}

func fuzzCommand(a *app) *cobra.Command {
	var f fuzzFlags
	c := &cobra.Command{
		Use:   "fuzz TARGET",
		Short: "Run many seeds, and shrink and save what fails",
		Long: "Run many seeds, and shrink and save what fails. A flag pins its value, and each seed draws the rest.\n" +
			"With neither --for nor --seeds, it runs for 10 seconds from a random seed.\n\n" + targetHelp,
		Example: "  simrun fuzz raft\n  simrun fuzz raft --set reads=local\n  simrun fuzz pbft --nodes 4 --byzantine 2\n" +
			"  simrun fuzz ./mysim\n  simrun fuzz store.yaml\n  simrun fuzz etcd --seeds 1..1000000 --shard 0/8 --out campaign",
		Args: one("target"), ValidArgsFunction: a.completeTarget,
		RunE: func(c *cobra.Command, args []string) error { return a.fuzz(c.Context(), args[0], &f) },
	}
	flags := c.Flags()
	addTimeFlag(c, &f.campaign.For, "for", "stop after this much `TIME`")
	addTimeFlag(c, &f.campaign.CPU, "cpu", "stop after this much of the workers' CPU `TIME`")
	flags.StringVar(&f.seeds, "seeds", "", "run the seeds `A..B`, both included")
	flags.IntVar(&f.workers, "workers", runtime.GOMAXPROCS(0), "run `N` processes")
	flags.BoolVar(&f.campaign.KeepGoing, "keep-going", false, "go on after a failure, and group the failures")
	flags.StringVar(&f.shard, "shard", "", "run part `I/N` of the seeds, from 0, resumably; implies --keep-going")
	f.addFlags(c)
	addSearchFlags(c, &f.pins)
	return c
}

func checkWorkers(n int) error {
	if n < 1 || n > maxWorkers {
		return fmt.Errorf("--workers must be from 1 to %d", maxWorkers)
	}
	return nil
}

func (f *fuzzFlags) resolve() (err error) {
	c := &f.campaign
	switch {
	case f.seeds != "":
		c.First, c.Last, err = campaign.ParseSeeds(f.seeds)
		if err != nil {
			return fmt.Errorf("--seeds %w", err)
		}
		return nil
	case f.shard != "":
		return errors.New("--shard needs --seeds, so that all shards divide the same seeds")
	case c.For == 0 && c.CPU == 0:
		c.For = defaultCampaign
	}
	c.First, c.Last = campaign.RandomStart(), scenario.MaxSeed
	return nil
}

func (a *app) fuzz(ctx context.Context, name string, f *fuzzFlags) error {
	g, err := a.generator(ctx, name, f.pins)
	if err := cmp.Or(err, checkWorkers(f.workers), f.resolve(), checkOutputs(nil, &f.out)); err != nil {
		return err
	}
	campaign, tally := &f.campaign, new(explore.Tally)
	var part *shard
	if f.shard != "" {
		err := abandonable(ctx, func() (err error) {
			part, err = a.openShard(f, g)
			return err
		})
		if err != nil {
			return err
		}
		tally = &part.Tally
	}
	for range f.workers {
		w := a.newWorker(g.Target, g.Pins)
		defer w.Close()
		campaign.Workers = append(campaign.Workers, w)
	}
	bar := a.startProgress(g.Target.Name, campaign)
	campaign.Progress = func(t *explore.Tally) error {
		bar.show(t)
		return part.saveIfDue()
	}
	err = campaign.Run(ctx, tally)
	bar.clear()
	err = cmp.Or(part.save(), err)
	givenUp := noVerdict(err)
	if err != nil && givenUp == "" && !errors.Is(err, ctx.Err()) {
		return err
	}
	summary := newSummary(g, campaign.First, tally)
	switch {
	case givenUp != "":
		summary.inconclusive(givenUp + "; this covers only the runs so far")
	case part != nil && !part.finished():
		summary.inconclusive(fmt.Sprintf("shard %s is unfinished; run the same command again to go on", f.shard))
	case part != nil && tally.Runs == 0:
		summary.Verdict, summary.Reason = scenario.Pass, "" // There are more shards than seeds.
	}
	return a.finish(ctx, g, tally, summary, f.saving)
}
