package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

const (
	shardFormat  = 2 // Format 1 is the same, but its failures have seeds and no cases.
	maxShards    = 100_000
	shardPattern = "shard-*-of-*.json"
	saveEvery    = time.Second
)

// A shard is one part of a campaign and how far it has got. Its file is replaced whole, and its tally is always
// that of the part's first seeds without a gap, so after any death it goes on with nothing lost or counted twice.
type shard struct {
	Format int `json:"format"`
	build
	Target string          `json:"target"`
	Source scenario.Source `json:"source,omitzero"`
	Pins   explore.Pins    `json:"pins"`
	Seeds  [2]uint64       `json:"seeds"` // of the whole campaign
	Index  uint64          `json:"index"`
	Count  uint64          `json:"count"`
	Tally  explore.Tally   `json:"tally"`

	path  string
	saved time.Time
}

// A build is the code that made a shard, by its hashes.
type build struct {
	Simrun string `json:"build"`
	Kit    string `json:"kit,omitempty"` // a target file, with its programs
}

// span returns the shard's first seed and how many it has.
func (s *shard) span() (first, count uint64) {
	total := s.Seeds[1] - s.Seeds[0] + 1
	start := func(i uint64) uint64 { return total/s.Count*i + min(i, total%s.Count) }
	return s.Seeds[0] + start(s.Index), start(s.Index+1) - start(s.Index)
}

func (s *shard) finished() bool {
	_, count := s.span()
	return uint64(s.Tally.Runs) == count
}

// campaign says in words which campaign the shard belongs to.
func (s *shard) campaign() string {
	flags := slices.Concat([]string{s.Target, "--seeds", fmt.Sprintf("%d..%d", s.Seeds[0], s.Seeds[1])}, s.Pins.Flags())
	return fmt.Sprintf("`%s` in %d shards", strings.Join(flags, " "), s.Count)
}

// belongsWith reports how a shard that was read differs from the campaign of another.
func (s *shard) belongsWith(other *shard) error {
	switch {
	case s.campaign() != other.campaign():
		return fmt.Errorf("%s was made with other flags: %s, not %s", s.path, s.campaign(), other.campaign())
	case s.Simrun != other.Simrun:
		return fmt.Errorf("%s was made by another build of the program (%.12s, not %.12s)", s.path, s.Simrun, other.Simrun)
	case s.Kit != other.Kit:
		return fmt.Errorf("%s was made with another target file or other programs (%.12s, not %.12s)", s.path, s.Kit, other.Kit)
	}
	return nil
}

func (a *app) buildOf(t *scenario.Target) (b build, err error) {
	self, err := os.Executable()
	if err != nil {
		return b, err
	}
	hash := sha256.New()
	if _, err := kit.CopySimrun(hash, self); err != nil {
		return b, err
	}
	b.Simrun = hex.EncodeToString(hash.Sum(nil))
	if k := kitNamed(a.kits, t.Name); k != nil {
		b.Kit, err = k.Digest()
	}
	return b, err
}

// openShard reads or begins the shard that the flags name, and narrows their campaign to it.
func (a *app) openShard(f *fuzzFlags, g *explore.Generator) (*shard, error) {
	i, n, _ := strings.Cut(f.shard, "/")
	index, indexErr := strconv.ParseUint(i, 10, 64)
	count, countErr := strconv.ParseUint(n, 10, 64)
	if indexErr != nil || countErr != nil || index >= count || count > maxShards {
		return nil, fmt.Errorf("--shard %q is not I/N with I from 0 to N-1, and N at most %d", f.shard, maxShards)
	}
	code, err := a.buildOf(g.Target)
	if err != nil {
		return nil, err
	}
	c := &f.campaign
	s := &shard{
		Format: shardFormat, build: code, Target: g.Target.Name, Pins: g.Pins, Seeds: [2]uint64{c.First, c.Last},
		Source: program.Recorded(g.Target.Source, f.out),
		Index:  index, Count: count, path: filepath.Join(f.out, fmt.Sprintf("shard-%d-of-%d.json", index, count)),
	}
	if old, err := readShard(s.path); err == nil {
		if err := old.belongsWith(s); err != nil {
			return nil, fmt.Errorf("%w; choose another --out", err)
		}
		if old.Index != index {
			return nil, fmt.Errorf("%s holds shard %d, not %d; move it away, or choose another --out", s.path, old.Index, index)
		}
		s.Tally = old.Tally
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	first, seeds := s.span()
	c.First, c.Last, c.KeepGoing = first, first+seeds-1, true
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return nil, err
	}
	return s, s.save()
}

func readShard(path string) (*shard, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &shard{path: path}
	if err := json.Unmarshal(data, s); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if s.Format < 1 || s.Format > shardFormat {
		return nil, fmt.Errorf("%s has format %d, and this version reads formats 1 to %d", path, s.Format, shardFormat)
	}
	if !s.sound() {
		return nil, fmt.Errorf("%s is damaged: its numbers contradict each other", path)
	}
	return s, nil
}

func (s *shard) sound() bool {
	if s.Index >= s.Count || s.Count > maxShards || s.Seeds[0] > s.Seeds[1] {
		return false
	}
	_, count := s.span()
	seedless := func(g *explore.Group) bool { return g == nil || g.Count < 1 || len(g.Seeds) == 0 }
	return uint64(s.Tally.Runs) <= count && !slices.ContainsFunc(s.Tally.Groups, seedless) &&
		(s.Tally.Unknown.Count == 0 || !seedless(&s.Tally.Unknown))
}

// save writes the shard's file. A campaign that is not sharded has a nil shard, and nothing to write.
func (s *shard) save() error {
	if s == nil {
		return nil
	}
	s.saved = time.Now()
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path, data)
}

func (s *shard) saveIfDue() error {
	if s == nil || time.Since(s.saved) < saveEvery {
		return nil
	}
	return s.save()
}
