package explore

import (
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/search/generate"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Generator makes the scenario that a seed names. Make one with [NewGenerator]. It is safe for concurrent use.
type Generator struct {
	Target *scenario.Target
	Pins   Pins // in their usual spelling

	engine
}

// The drawing is done by package generate. The simulator's own packages reach it here, to have runs steered.
type engine = hidden.Field[*generate.Generator]

func (g *Generator) inner() *generate.Generator { return *hidden.In(&g.engine) }

// NewGenerator reports an error if the pins do not fit the target.
func NewGenerator(t *scenario.Target, pins Pins) (*Generator, error) {
	pins, err := pins.respelled(t)
	if err != nil {
		return nil, err
	}
	constraints, err := pins.constraints(t)
	if err != nil {
		return nil, err
	}
	inner, err := generate.New(t, constraints)
	if err != nil {
		return nil, err
	}
	g := &Generator{Target: t, Pins: pins}
	*hidden.In(&g.engine) = inner
	return g, nil
}

// Scenario returns the scenario that a seed names.
func (g *Generator) Scenario(seed uint64) (*scenario.Scenario, error) {
	return g.inner().Scenario(seed)
}
