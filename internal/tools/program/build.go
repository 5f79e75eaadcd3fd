package program

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// Cached returns the program from the cache. If it is not there, it calls building, and builds it.
func Cached(ctx context.Context, r Request, building func()) (*Program, error) {
	b, err := newBuilder(ctx, r)
	if err != nil {
		return nil, err
	}
	return b.cache.obtain(ctx, b, building)
}

// A maker builds one program, in the work folder of a cache whose lock the caller holds.
type maker interface {
	// key names all that decides the program, apart from the contents of its inputs.
	key() string
	plan(ctx context.Context) (*plan, error)
	compile(ctx context.Context, p *plan, path string) error
}

func (c cache) obtain(ctx context.Context, m maker, building func()) (*Program, error) {
	key := m.key()
	if p := c.find(key); p != nil {
		return p, nil
	}
	building()
	unlock, err := c.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if p := c.find(key); p != nil { // Another command has built it meanwhile.
		return p, nil
	}
	draft := filepath.Join(c.work(), "draft")
	in, digest, err := buildSteadily(ctx, m, filepath.Join(draft, executable))
	if err != nil {
		return nil, err
	}
	return c.add(key, in, digest, draft)
}

// buildSteadily builds until the source is the same after a build as before it, for only then is it known what the program holds.
func buildSteadily(ctx context.Context, m maker, path string) (in inputs, digest string, err error) {
	const attempts = 3
	p, err := m.plan(ctx)
	if err != nil {
		return in, "", err
	}
	digest = p.inputs.digest()
	for range attempts {
		if err := m.compile(ctx, p, path); err != nil {
			return in, "", err
		}
		// Planning again shows an import that was added between the first plan and its digest.
		p, err = m.plan(ctx)
		if err != nil {
			return in, "", err
		}
		after := p.inputs.digest()
		if after == digest {
			return p.inputs, digest, nil
		}
		digest = after
		if err := os.Remove(path); err != nil {
			return in, "", err
		}
	}
	return in, "", errors.New("its source keeps changing while it is built")
}

// Write builds the program into a file, and leaves the cache as it is.
func Write(ctx context.Context, r Request, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	return withPlan(ctx, r, func(b *builder, p *plan) error { return b.compile(ctx, p, path) })
}

// Packages returns all the packages of the program.
func Packages(ctx context.Context, r Request) (packages gotool.Packages, err error) {
	err = withPlan(ctx, r, func(_ *builder, p *plan) error {
		packages = p.packages
		return nil
	})
	return packages, err
}

func withPlan(ctx context.Context, r Request, use func(*builder, *plan) error) error {
	b, err := newBuilder(ctx, r)
	if err != nil {
		return err
	}
	unlock, err := b.cache.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	p, err := b.plan(ctx)
	if err != nil {
		return err
	}
	return use(b, p)
}
