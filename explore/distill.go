package explore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Failure is one distinct way in which a campaign failed.
type Failure struct {
	Check    string
	Message  string // of the group's lowest seed, before shrinking
	Count    int64
	Seeds    []uint64           // the lowest, in order
	Seed     uint64             // the one that Scenario was made from
	Scenario *scenario.Scenario // with its outcome recorded
	Shrunk   *Shrunk            // nil if it was not shrunk

	needs []string
}

// Replayable reports whether the failure's scenario can be run in this process, and will fail the same way.
func Replayable(check string) bool {
	return !slices.Contains([]string{checkers.Determinism, checkers.Exit, checkers.Hang, checkers.Memory}, check)
}

// samples is the most seeds of one group that are shrunk.
const samples = 8

// Distill turns a tally's groups into failures. With no worker, or once the context is done, a group is one
// failure and stays as it was drawn. Otherwise a bounded sample of it is shrunk, and it is split by the fault kinds and
// options that remain. A seed counts for the first failure whose kinds and options it has; seeds that no failure
// explains are sampled first, so that a frequent bug does not hide a rare one.
func Distill(ctx context.Context, g *Generator, w Worker, tally *Tally) (failures []*Failure, err error) {
	for _, group := range tally.Groups {
		var found []*Failure
		if w != nil && Replayable(group.Check) {
			if found, err = split(ctx, g, w, group); err != nil {
				return nil, err
			}
		}
		if found == nil {
			s, err := g.Scenario(group.Seeds[0])
			if err != nil {
				return nil, err
			}
			s.Recorded = scenario.Recorded{Check: group.Check, Fingerprint: group.Fingerprint}
			found = []*Failure{{Check: group.Check, Message: group.Message, Count: group.Count, Seeds: group.Seeds, Seed: s.Seed, Scenario: s}}
		}
		failures = append(failures, found...)
	}
	return failures, nil
}

func split(ctx context.Context, g *Generator, w Worker, group *Group) (found []*Failure, err error) {
	features := make([][]string, len(group.Seeds))
	for i, seed := range group.Seeds {
		s, err := g.Scenario(seed)
		if err != nil {
			return nil, err
		}
		features[i] = featuresOf(g.Target, s)
	}
	explains := func(has []string) func(*Failure) bool {
		return func(f *Failure) bool { return includes(has, f.needs) }
	}
	owners := make([]*Failure, len(group.Seeds)) // of the seeds that were sampled
	for range min(samples, len(group.Seeds)) {
		next := -1
		for i := range group.Seeds {
			if owners[i] == nil && !slices.ContainsFunc(found, explains(features[i])) {
				next = i
				break
			}
		}
		if next < 0 {
			next = slices.Index(owners, nil)
		}
		s, _ := g.Scenario(group.Seeds[next])
		shrunk, err := w.Shrink(ctx, s)
		if death := (*Death)(nil); ctx.Err() != nil || errors.As(err, &death) || errors.Is(err, ErrUnsteady) {
			break
		} else if err != nil {
			return nil, err
		}
		owners[next] = &Failure{
			Check: group.Check, Message: group.Message, Seed: s.Seed, Scenario: shrunk.Scenario, Shrunk: shrunk,
			needs: featuresOf(g.Target, shrunk.Scenario),
		}
		// A failure that needs all that another needs is taken for the same.
		if f := owners[next]; !slices.ContainsFunc(found, explains(f.needs)) {
			found = append(slices.DeleteFunc(found, func(other *Failure) bool { return includes(other.needs, f.needs) }), f)
		}
	}
	if found == nil {
		return nil, nil
	}
	for i, seed := range group.Seeds {
		if owners[i] != nil {
			features[i] = owners[i].needs
		}
		f := found[max(slices.IndexFunc(found, explains(features[i])), 0)]
		f.Count, f.Seeds = f.Count+1, append(f.Seeds, seed)
	}
	slices.MaxFunc(found, func(a, b *Failure) int { return cmp.Compare(a.Count, b.Count) }).Count += group.Count - int64(len(group.Seeds))
	slices.SortFunc(found, func(a, b *Failure) int { return cmp.Compare(a.Seeds[0], b.Seeds[0]) })
	return found, nil
}

// featuresOf returns a scenario's fault kinds and the options that it changes. Kinds that only keep messages
// or nodes from being timely can stand in for each other, and are left out.
func featuresOf(t *scenario.Target, s *scenario.Scenario) (features []string) {
	for _, f := range s.Faults {
		if !slices.Contains(asynchrony, f.Do) {
			features = append(features, f.Do)
		}
		if f.Do == "lie" {
			features = append(features, "lie "+f.How)
		}
	}
	if s.Network.Duplicate > 0 {
		features = append(features, "duplicate")
	}
	for _, o := range t.Options {
		if value, ok := s.Options[o.Name]; ok && value != o.Default {
			if o.Type != scenario.Choice {
				value = "changed"
			}
			features = append(features, o.Name+"="+value)
		}
	}
	return features
}

var asynchrony = []string{
	"pause", "isolate", "partition", "cut", "one-way", "bridge", "flap", "drop", "delay", "hold",
	"slow-disk", "stall-disk", "request", "silent", "lag",
}

func includes(all, some []string) bool {
	return !slices.ContainsFunc(some, func(feature string) bool { return !slices.Contains(all, feature) })
}

var notInFileNames = regexp.MustCompile(`[^\w.-]+`)

// FileStem returns a name with nothing in it that a file's name cannot have.
func FileStem(name string) string { return notInFileNames.ReplaceAllString(name, "_") }

// Save writes the failure's scenario into a folder, which it makes if need be, and returns the file's path.
// It never replaces a file that differs.
func (f *Failure) Save(t *scenario.Target, dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	name := FileStem(fmt.Sprintf("%.60s-%.60s-%d", t.Name, f.Check, f.Seed))
	return SaveBeside(filepath.Join(dir, name), scenario.Marshal(t, f.Scenario))
}

// SaveBeside writes a scenario file as STEM.yaml or, if another is there, as STEM-2.yaml and so on.
func SaveBeside(stem string, data []byte) (string, error) {
	for path, n := stem+".yaml", 2; ; path, n = fmt.Sprintf("%s-%d.yaml", stem, n), n+1 {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, atomicfile.Write(path, data)
		}
		if err != nil {
			return path, err
		}
		if !info.Mode().IsRegular() {
			continue // A link may lead to where another output will be, and reading a pipe never ends.
		}
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			return path, nil
		}
	}
}
