package scenario

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
)

// minTimeout is below any real time-out, and above a count of ticks or milliseconds that was taken for a duration.
const minTimeout = 10 * time.Microsecond

// maxTimeout is above any real one too, and leaves room for the few dozen that a run lasts.
const maxTimeout = 10 * time.Hour

// checkDeclaration finds the mistakes in a target that would otherwise be a nil pointer in the middle of a run,
// or a part that no run ever uses.
func (t *Target) checkDeclaration() error {
	lacks := func(part string, i int, fields string) error {
		return fmt.Errorf("target %s: %s[%d] needs %s", t.Name, part, i, fields)
	}
	if t.Name == "" {
		return errors.New("the target has no Name")
	}
	for i, invariant := range t.Invariants {
		if invariant.Name == "" || invariant.Check == nil {
			return lacks("Invariants", i, "Name and Check")
		}
	}
	for i, s := range t.Services {
		if s == nil || s.Name == "" || s.Draw == nil || s.Encode == nil {
			return lacks("Services", i, "Name, Draw and Encode")
		}
		if err := clients.ValidateCheck(s); err != nil {
			return fmt.Errorf("target %s: Services[%d]: %w", t.Name, i, err)
		}
		if t.Service(s.Name) != s {
			return fmt.Errorf("target %s: two services are named %q, so Services[%d] would never run; rename it", t.Name, s.Name, i)
		}
	}
	for i, k := range t.Faults {
		if k == nil || k.Name == "" || k.Start == nil {
			return lacks("Faults", i, "Name and Start")
		}
		if slices.ContainsFunc(faults.Kinds, func(other *faults.Kind) bool { return other != k && other.Name == k.Name }) {
			return fmt.Errorf("target %s: the fault %q is built in; give Faults[%d] another name", t.Name, k.Name, i)
		}
	}
	for i, lie := range t.Lies {
		if lie.Name == "" || lie.Tell == nil {
			return lacks("Lies", i, "Name and Tell")
		}
	}
	return nil
}

// checkNames finds misspelt names, which would match nothing.
func (t *Target) checkNames(system *System, vocabulary *plan.Vocabulary) error {
	for _, name := range system.Excludes {
		if kinds := vocabulary.KindNames(); !slices.Contains(kinds, name) {
			return fmt.Errorf("target %s: Excludes: %w", t.Name, text.Unknown("fault", name, kinds))
		}
	}
	for _, lie := range t.Lies {
		for _, name := range lie.Messages {
			if vocabulary.Messages != nil && !slices.Contains(vocabulary.Messages, name) {
				return fmt.Errorf("target %s: the lie %s: %w", t.Name, lie.Name, text.Unknown("message type", name, vocabulary.Messages))
			}
		}
	}
	return nil
}
