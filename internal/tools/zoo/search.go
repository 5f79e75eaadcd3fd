package zoo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// A search is one start of a hunt.
type search struct {
	*Hunt
	bug          *Bug
	recipe       *recipe
	planted, out string

	cpu    time.Duration // so far
	runs   uint64
	others int
}

// from returns the first failure that the bug causes, or nil if the budget ends first.
// A dependency may have bugs of its own. The search goes on after those, and their time counts.
func (s *search) from(ctx context.Context, first uint64) (*failure, error) {
	last := first + cmp.Or(s.Runs, spacing) - 1
	for first <= last && (s.Runs > 0 || s.cpu < s.CPU) {
		r, err := ask(ctx, s.planted, s.campaign(first, last)...)
		if err != nil {
			return nil, err
		}
		s.cpu += time.Duration(r.CPU * float64(time.Second))
		s.runs += uint64(r.Runs)
		if len(r.Failures) == 0 {
			break
		}
		find := &r.Failures[0]
		err = control(ctx, s.recipe.sound, find.File)
		switch {
		case err == nil:
			return find, nil
		case s.bug.Module == "" || !errors.Is(err, errNotPlanted):
			return nil, fmt.Errorf("hunting %s found %w", s.bug.Name, err)
		}
		s.others++
		first = find.Seeds[0] + 1
	}
	return nil, nil
}

func (s *search) campaign(first, last uint64) []string {
	args := []string{
		"fuzz", s.recipe.target, "--seeds", fmt.Sprintf("%d..%d", first, last),
		"--strategy", s.Strategy, "--workers", "1", "--no-shrink", "--out", s.out,
	}
	if s.Runs == 0 {
		args = append(args, "--cpu", (s.CPU - s.cpu).String())
	}
	return args
}
