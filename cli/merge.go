package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

func mergeCommand(a *app) *cobra.Command {
	var how saving
	var target string
	c := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Add up a campaign's shards",
		Long: "Add up a campaign's shards, and give the result that one machine would have given.\n" +
			"Missing or unfinished shards exit 3, even if the others found a violation.\n" +
			"Shards that differ in build, target file or flags exit 2.",
		Example: "  simrun merge campaign\n  simrun merge shard-0 shard-1 --out failures",
		Args:    takes(1, math.MaxInt, "one or more folders of shards"),
		RunE:    func(c *cobra.Command, dirs []string) error { return a.merge(c.Context(), dirs, target, how) },
	}
	how.addFlags(c)
	addTargetFlag(c, &target)
	return c
}

func (a *app) merge(ctx context.Context, dirs []string, target string, how saving) error {
	var shards map[uint64]*shard
	var first *shard
	err := abandonable(ctx, func() (err error) {
		shards, first, err = readShards(dirs)
		return err
	})
	if err := cmp.Or(err, checkOutputs(nil, &how.out)); err != nil {
		return err
	}
	t, err := a.recordedTarget(ctx, program.Reference{Name: first.Target, Source: first.Source}, filepath.Dir(first.path), target)
	if err != nil {
		return fmt.Errorf("%s: %w", first.path, err)
	}
	g, err := explore.NewGenerator(t, first.Pins)
	if err != nil {
		return err
	}
	tally := new(explore.Tally)
	var missing []uint64
	var gaps []string
	for i := range first.Count {
		switch s := shards[i]; {
		case s == nil:
			missing = append(missing, i)
			continue
		case !s.finished():
			_, count := s.span()
			gaps = append(gaps, fmt.Sprintf("shard %d/%d is unfinished (%d of %d seeds)", i, s.Count, s.Tally.Runs, count))
		}
		distill.AdoptSaved(g.Target, &shards[i].Tally, filepath.Dir(shards[i].path))
		tally.Add(&shards[i].Tally)
	}
	if len(tally.Groups) > 0 {
		a.noteOtherBuild(t, first)
		w := a.newWorker(g.Target, g.Pins)
		defer w.Close()
		if err := distill.Redraw(ctx, w, tally); err != nil {
			a.noteOnce("a failure's seed was not run again: " + err.Error())
		}
	}
	s := newSummary(g, first.Seeds[0], tally)
	if missing != nil {
		gaps = slices.Insert(gaps, 0, tellMissing(missing, first.Count))
	}
	if gaps != nil {
		s.inconclusive(strings.Join(gaps, "; "))
	}
	err = a.finish(ctx, g, tally, s, how)
	if gaps != nil && errors.Is(err, exitViolation) {
		return exitInconclusive // The failures are reported, but the campaign has more to say.
	}
	return err
}

// tellMissing names shards as a job array does: 1,3-5.
func tellMissing(indexes []uint64, count uint64) string {
	if len(indexes) == 1 {
		return fmt.Sprintf("shard %d/%d is missing", indexes[0], count)
	}
	var list strings.Builder
	for i, index := range indexes {
		if i == 0 || indexes[i-1]+1 < index {
			fmt.Fprint(&list, ",", index)
		} else if i == len(indexes)-1 || index+1 < indexes[i+1] {
			fmt.Fprint(&list, "-", index)
		}
	}
	return fmt.Sprintf("shards %s of %d are missing", list.String()[1:], count)
}

// readShards returns the shards in some folders by index, and any one of them. Of two copies it keeps the further.
func readShards(dirs []string) (shards map[uint64]*shard, first *shard, err error) {
	shards = map[uint64]*shard{}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			if isShard, _ := filepath.Match(shardPattern, entry.Name()); !isShard {
				continue
			}
			s, err := readShard(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, nil, err
			}
			first = cmp.Or(first, s)
			if err := s.belongsWith(first); err != nil {
				return nil, nil, err
			}
			if old := shards[s.Index]; old == nil || old.Tally.Runs < s.Tally.Runs {
				shards[s.Index] = s
			}
		}
	}
	if first == nil {
		return nil, nil, fmt.Errorf("there is no shard (%s) in %s", shardPattern, strings.Join(dirs, ", "))
	}
	return shards, first, nil
}

// noteOtherBuild warns that failures were found by another build, in which seeds and code may have been different.
func (a *app) noteOtherBuild(t *scenario.Target, s *shard) {
	own, err := a.buildOf(t)
	if err == nil && own != s.build {
		a.noteOnce("another build made these shards: the counts and seeds are its own, and the scenarios are run again here")
	}
}
