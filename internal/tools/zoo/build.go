package zoo

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Builder builds a program with one bug at a time, in a scratch folder.
type Builder struct {
	main, root, scratch string
}

// NewBuilder returns a builder for a main package of the module in the working folder. Close it afterwards.
func NewBuilder(ctx context.Context, main string) (*Builder, error) {
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("the zoo needs the go command: %w", err)
	}
	scratch, err := os.MkdirTemp("", "quorumsim-zoo-")
	return &Builder{main, filepath.Dir(strings.TrimSpace(string(module))), scratch}, err
}

// Close removes the scratch folder.
func (b *Builder) Close() { _ = os.RemoveAll(b.scratch) }

// Build returns the path of the program with a bug planted, in place of the last such; or with none, if bug is nil.
func (b *Builder) Build(ctx context.Context, bug *Bug) (string, error) {
	program, args := filepath.Join(b.scratch, "sound.exe"), []string{"build", "-buildvcs=false", "-ldflags=-s -w"}
	if bug != nil {
		overlay, err := b.overlay(bug)
		if err != nil {
			return "", err
		}
		program, args = filepath.Join(b.scratch, "planted.exe"), append(args, "-overlay", overlay)
	}
	build := exec.CommandContext(ctx, "go", append(args, "-o", program, b.main)...)
	build.Env = append(build.Environ(), "GOTMPDIR="+b.scratch) // An interrupted go command leaves its files there.
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %s: %w", b.main, strings.Join(strings.Fields(string(output)), " "), err)
	}
	return program, nil
}

func (b *Builder) overlay(bug *Bug) (string, error) {
	source, err := bug.Plant(b.root)
	if err != nil {
		return "", err
	}
	planted, overlay := filepath.Join(b.scratch, bug.Name+".go"), filepath.Join(b.scratch, "overlay.json")
	if err := os.WriteFile(planted, source, 0o644); err != nil {
		return "", err
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{filepath.Join(b.root, bug.File): planted}})
	if err != nil {
		return "", err
	}
	return overlay, os.WriteFile(overlay, data, 0o644)
}
