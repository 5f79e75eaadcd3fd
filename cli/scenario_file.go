package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

// load reads a scenario file, which may be a pipe that never ends. Typed is the value of --target.
func (a *app) load(ctx context.Context, path, typed string) (*scenario.Target, *scenario.Scenario, error) {
	var data []byte
	var head *scenario.Scenario
	err := abandonable(ctx, func() (err error) {
		data, head, err = scenario.Peek(cmp.Or(a.handover.input, path))
		return err
	})
	a.handover.dropInput()
	if err != nil {
		return nil, nil, err
	}
	if head.Target == "" {
		_, _, err := scenario.Parse(path, data) // It says what is wrong.
		if errors.Is(err, scenario.ErrTargetFile) {
			err = fmt.Errorf("%w; to test its programs, use %s", err, a.command("fuzz", path))
		}
		return nil, nil, err
	}
	if _, err := scenario.Find(head.Target, a.targets...); err != nil && head.Source == (scenario.Source{}) && typed == "" {
		_, _, err = scenario.Parse(path, data, a.targets...) // It says the same, and on which line.
		return nil, nil, withTargetHint(err)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		a.handover.piped = data
	}
	t, err := a.recordedTarget(ctx, program.Reference{Name: head.Target, Source: head.Source}, filepath.Dir(path), typed)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return scenario.Parse(path, data, t)
}

// withSource returns a scenario as a file in some folder is to hold it, so that its target can be found again.
func withSource(t *scenario.Target, s *scenario.Scenario, dir string) *scenario.Scenario {
	sourced := *s
	sourced.Source = program.Recorded(t.Source, dir)
	return &sourced
}

// saveScenario writes a scenario file, which may be a pipe that nobody reads.
func saveScenario(ctx context.Context, path string, t *scenario.Target, s *scenario.Scenario) error {
	return abandonable(ctx, func() error { return scenario.Save(path, t, withSource(t, s, filepath.Dir(path))) })
}
