package overlay

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
)

// Command returns the go command with the given arguments, set up to build with the deterministic runtime and with any
// overlay in GOFLAGS or in the arguments. It uses the toolchain that plain go would. The scratch folder must outlast it.
func Command(ctx context.Context, args []string, scratch string) (*exec.Cmd, error) {
	args, flags, err := takeFlags(args)
	if err != nil {
		return nil, err
	}
	t, err := gotool.Find(ctx, flags.Value("C"))
	if err != nil {
		return nil, err
	}
	if file := flags.Value("modfile"); file != "" {
		t.Flags = t.Flags.Set("modfile", file)
	}
	files, t, err := Take(t)
	if err != nil {
		return nil, err
	}
	if path := flags.Value("overlay"); path != "" {
		if err := files.read(t, path); err != nil {
			return nil, err
		}
	}
	files, err = files.WithRuntime(t)
	if err != nil {
		return nil, err
	}
	t, err = files.Apply(ctx, t, scratch)
	if err != nil {
		return nil, err
	}
	return t.Command(ctx, args...), nil
}

// The build flags whose value may be the next argument.
var flagsWithValues = []string{
	"C", "asmflags", "buildmode", "compiler", "covermode", "coverpkg", "exec", "gccgoflags", "gcflags", "installsuffix", "ldflags",
	"mod", "modfile", "o", "overlay", "p", "pgo", "pkgdir", "tags", "toolexec",
}

// takeFlags returns the arguments without -overlay and -C, which [Command] carries out itself, and the go command's build flags.
// It leaves alone the arguments that are for the program that go runs.
func takeFlags(args []string) (rest []string, flags gotool.Flags, err error) {
	subcommand := ""
	for len(args) > 0 {
		arg, name, width := args[0], gotool.FlagName(args[0]), 1
		isProgram := name == "" && (subcommand == "run" || subcommand == "tool")
		if isProgram || arg == "--" || name == "args" {
			break
		}
		if name == "" && subcommand == "" {
			subcommand = arg
		}
		if slices.Contains(flagsWithValues, name) && !strings.Contains(arg, "=") {
			if len(args) == 1 {
				return nil, nil, errors.New("the flag " + arg + " needs a value")
			}
			arg, width = arg+"="+args[1], 2
		}
		if name != "" {
			flags = append(flags, arg)
		}
		if name != "overlay" && name != "C" {
			rest = append(rest, args[:width]...)
		}
		args = args[width:]
	}
	return append(rest, args...), flags, nil
}
