package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/failover"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/latency/chart"
	"github.com/quorumsim/quorumsim/scenario"
)

const defaultTrials = 1000

type latencyFlags struct {
	study     latency.Study
	pins      explore.Pins
	trials    int
	seed      uint64
	workers   int
	saving    saving
	csv, plot string
	panels    []string
}

// settingFlags are the flags that go to [latency.Study.Settings] as they are.
var settingFlags = [][2]string{
	{"down", "take `N` nodes away: the leader and those numbered after it (default 1)"},
	{"until", "stop the clock at this `END`: leader, when all survivors have heard a new one (the default), or served"},
	{"network", "the one-way delay, uniform in a `RANGE` (default 1ms..5ms)"},
	{"sync", "how long a disk's sync takes, as a `RANGE` (default 0s)"},
	{"loss", "lose this `SHARE` of messages, such as 1%"},
	{"limit", "give a trial up after this much simulated `TIME` (default: the target's deadline)"},
}

func latencyCommand(a *app) *cobra.Command {
	f := latencyFlags{seed: 1, study: latency.Study{Settings: map[string]string{}}}
	c := &cobra.Command{
		Use:   "latency TARGET...",
		Short: "Measure how long elections and view changes take",
		Long: "Bring a cluster to a steady state, take its leader away at a uniform point of a heartbeat interval,\n" +
			"and measure the time until it has another. Every series runs the same seeds.\n\n" + targetHelp,
		Example: "  simrun latency raft --nodes 5 --down 2 --network 30ms..40ms --set election-timeout=300ms..600ms\n" +
			"  simrun latency raft etcd --plot failover.svg\n" +
			"  simrun latency pbft --nodes 10 --faults silent --sweep down=1,2,3\n" +
			"  simrun latency raft --preset raft-figure-16 --plot figure-16.png",
		ValidArgsFunction: a.completeTarget,
		RunE:              func(c *cobra.Command, names []string) error { return a.latency(c.Context(), names, &f) },
	}
	flags := c.Flags()
	flags.Func("trials", "make `N` trials of each series (default 1000, or as many as the preset had)", func(value string) (err error) {
		f.trials, err = wholeNumber(value, 1)
		return err
	})
	for _, flag := range settingFlags {
		flags.Func(flag[0], flag[1], func(value string) error {
			f.study.Settings[flag[0]] = value
			return nil
		})
	}
	flags.StringArrayVar(&f.study.Sweeps, "sweep", nil,
		"make a series for each value of an option or flag, as `NAME=A,B,C`; NAME+NAME=A+X,B+Y changes two together; may be repeated")
	flags.StringVar(&f.study.Preset, "preset", "", "repeat the published experiment of this `NAME`")
	addSeedFlag(c, &f.seed, "the first trial's seed `N` (default 1)")
	flags.IntVar(&f.workers, "workers", runtime.GOMAXPROCS(0), "run `N` processes")
	flags.StringVar(&f.saving.out, "out", "slowest", "save the slowest trial of each series in this `DIR`")
	flags.StringVar(&f.csv, "csv", "", "write every trial to a `FILE`")
	flags.StringVar(&f.plot, "plot", "", "draw the series in a `FILE`: .svg, .png or .pdf")
	flags.StringSliceVar(&f.panels, "panels", nil, "draw only these `PANELS`: cdf, histogram, quantiles")
	addClusterFlags(c, &f.pins)
	flags.Lookup("faults").Usage = "take the leader away by each of these `KINDS`: crash (the default), isolate, pause, silent, equivocate"
	flags.Lookup("byzantine").Usage = "make the leader and those after it Byzantine, `N` in all; " +
		"they fall silent unless --faults says otherwise"
	return c
}

func (a *app) latency(ctx context.Context, names []string, f *latencyFlags) error {
	series, err := a.planStudy(ctx, names, f)
	if err != nil {
		return err
	}
	files, err := f.files()
	if err := cmp.Or(err, f.checkSize(series)); err != nil {
		return err
	}
	if err := checkOutputs(nil, &f.saving.out, tableOutput(f.csv), formattedOutput("--plot", f.plot)); err != nil {
		return err
	}
	workers := make([]*worker, f.workers)
	for i := range workers {
		workers[i] = a.newWorker(nil, explore.Pins{})
		defer workers[i].Close()
	}
	err = a.measure(ctx, workers, series, f)
	if fatal, ok := errors.AsType[*fatalTrial](err); ok {
		return a.tellFatal(fatal)
	}
	if err != nil {
		return err
	}
	report := newLatencyReport(series)
	for i, s := range series {
		var unsaved error
		report.Series[i].File, unsaved = saveSlowest(ctx, workers[0], s, f.saving.out)
		err = cmp.Or(err, unsaved)
	}
	for _, file := range files {
		err = cmp.Or(err, abandonable(ctx, func() error {
			return writeFile(file.path, func(w io.Writer) error { return file.write(w, series...) })
		}))
	}
	if a.json {
		return cmp.Or(printJSON(a, report), err, statusOf(report.Verdict))
	}
	return cmp.Or(a.tellLatency(report), err, statusOf(report.Verdict))
}

func (a *app) planStudy(ctx context.Context, names []string, f *latencyFlags) ([]*latency.Series, error) {
	study, pins := f.study, &f.pins
	targets, err := a.typedTargets(ctx, names...)
	if err != nil {
		return nil, err
	}
	study.Targets = targets
	if len(names) == 0 {
		t, err := a.presetOwner(study.Preset)
		if err != nil {
			return nil, err
		}
		study.Targets = append(study.Targets, t)
	}
	study.Options = pins.Options
	if pins.Nodes != 0 {
		study.Settings["nodes"] = strconv.Itoa(pins.Nodes)
	}
	if pins.Byzantine != nil {
		study.Settings["byzantine"] = strconv.Itoa(*pins.Byzantine)
	}
	if len(pins.Faults) == 1 {
		study.Settings["faults"] = pins.Faults[0]
	} else if len(pins.Faults) > 1 {
		study.Sweeps = append(study.Sweeps, "faults="+strings.Join(pins.Faults, ","))
	}
	return latency.Plan(study)
}

func (a *app) presetOwner(preset string) (*scenario.Target, error) {
	if preset == "" {
		return nil, fmt.Errorf("latency takes one or more targets; see %s", a.command("latency", "--help"))
	}
	var known []string
	for _, t := range a.targets {
		if _, err := latency.FindPreset(t, preset); err == nil {
			return t, nil
		}
		for _, p := range t.Presets {
			known = append(known, p.Name)
		}
	}
	return nil, text.Unknown("preset", preset, known)
}

func (f *latencyFlags) trialsOf(s *latency.Series) int {
	if s.Source != nil {
		return cmp.Or(f.trials, s.Source.Trials, defaultTrials)
	}
	return cmp.Or(f.trials, defaultTrials)
}

func (f *latencyFlags) checkSize(series []*latency.Series) error {
	for _, s := range series {
		switch trials := f.trialsOf(s); {
		case trials > latency.MaxTrials/len(series):
			return fmt.Errorf("a study has at most %d trials, over all its series", latency.MaxTrials)
		case f.seed > scenario.MaxSeed-uint64(trials-1):
			return fmt.Errorf("the trials' seeds would pass the highest, %d", uint64(scenario.MaxSeed))
		}
	}
	return checkWorkers(f.workers)
}

// A studyFile is a file that the flags ask for.
type studyFile struct {
	path  string
	write func(io.Writer, ...*latency.Series) error
}

// files returns the files that a study is to write. It finds out before the study, and not after it, what cannot be drawn.
func (f *latencyFlags) files() (files []studyFile, err error) {
	if f.csv != "" {
		files = append(files, studyFile{f.csv, failover.WriteCSV})
	}
	switch {
	case f.plot == "" && f.panels != nil:
		return nil, errors.New("--panels needs --plot")
	case f.plot != "":
		panels := make([]chart.Panel, len(f.panels))
		for i, name := range f.panels {
			panels[i] = chart.Panel(name)
		}
		c, err := chart.New(f.plot, panels...)
		if err != nil {
			return nil, err
		}
		files = append(files, studyFile{f.plot, c.Write})
	}
	return files, nil
}
