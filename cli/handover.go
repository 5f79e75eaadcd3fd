package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
)

// The variables by which one program hands a command to another.
const (
	nameVariable  = "QUORUMSIM_COMMAND" // what to type to start it again
	builtVariable = "QUORUMSIM_BUILT"   // set if it was built for this command
	inputVariable = "QUORUMSIM_INPUT"   // a temporary file with a scenario that came from a pipe
	filesVariable = "QUORUMSIM_FILES"   // the target files that the first program knows by name, as JSON
)

// A handover is what passes to a program that was built for a command, which starts that command again from its arguments.
type handover struct {
	built bool
	// A pipe cannot be read a second time. So the first program keeps what it has read, and the second gets a file with that.
	piped []byte
	input string
	files []*scenario.Target // stand-ins
}

// takeHandover clears the variables too, so that a command which this one starts does not take them for its own.
func takeHandover() handover {
	h := handover{built: os.Getenv(builtVariable) != "", input: os.Getenv(inputVariable)}
	var files []program.Reference
	_ = json.Unmarshal([]byte(os.Getenv(filesVariable)), &files) // If it is not set, there are none.
	for _, ref := range files {
		h.files = append(h.files, &scenario.Target{Name: ref.Name, Source: ref.Source})
	}
	for _, variable := range []string{builtVariable, inputVariable, filesVariable} {
		_ = os.Unsetenv(variable) // It fails only for a name that is not valid.
	}
	return h
}

// filesBeside returns the stand-ins whose names are free among some targets.
func (h *handover) filesBeside(targets []*scenario.Target) []*scenario.Target {
	return slices.DeleteFunc(h.files, func(file *scenario.Target) bool {
		_, err := scenario.Find(file.Name, targets...)
		return err == nil
	})
}

func (h *handover) dropInput() {
	if h.input != "" {
		_ = os.Remove(h.input) // It is in the temporary folder.
	}
}

// handOver lets a program that holds some targets carry out the command in this one's place. It returns only if that fails.
func (a *app) handOver(ctx context.Context, refs []program.Reference) error {
	request, err := a.request(refs)
	if err != nil {
		return err
	}
	built, err := program.Cached(ctx, request, func() { a.tellBuilding(refs) })
	if err != nil {
		return cannotBuild(refs, err)
	}
	defer built.Release()
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, nameVariable+"=") })
	env = append(env, nameVariable+"="+a.name, builtVariable+"=1", filesVariable+"="+a.namedFiles())
	if a.handover.piped != nil {
		input, err := writeTemporary(a.handover.piped)
		if err != nil {
			return err
		}
		defer os.Remove(input)
		env = append(env, inputVariable+"="+input)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return fmt.Errorf("cannot start %s: %w", built.Path, built.Become(os.Args, env))
}

// namedFiles returns the value of filesVariable.
func (a *app) namedFiles() string {
	var files []program.Reference
	for _, t := range a.targets {
		if ref := program.ReferenceTo(t); ref.IsFile() {
			files = append(files, ref)
		}
	}
	data, _ := json.Marshal(files) // They are plain data.
	return string(data)
}

func writeTemporary(data []byte) (string, error) {
	file, err := os.CreateTemp("", "quorumsim-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Close())
}

func (a *app) request(refs []program.Reference) (program.Request, error) {
	request := program.Request{Notify: a.noteOnce}
	for _, ref := range refs {
		if ref.Source.Package == "" {
			return request, fmt.Errorf("%s is part of this program's main, and cannot be built into another; name its package", ref.Name)
		}
		request.Sources = append(request.Sources, ref.Source)
	}
	return request, nil
}

func (a *app) tellBuilding(refs []program.Reference) {
	fmt.Fprintln(a.stderr, "building", text.Printable(describe(refs)))
}

func cannotBuild(refs []program.Reference, err error) error {
	return fmt.Errorf("cannot build %s: %w", describe(refs), err)
}

// describe names a user's package together with its module's folder, which a scenario may have chosen.
func describe(refs []program.Reference) string {
	var names []string
	for _, ref := range refs {
		if ref.Source.Module == "" {
			names = append(names, path.Base(ref.Source.Package))
		} else {
			names = append(names, ref.Source.Package+" in "+filepath.Clean(ref.Source.Module))
		}
	}
	return cmp.Or(strings.Join(unique(names), ", "), "simrun")
}
