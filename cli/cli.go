package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/worker/child"
	"github.com/quorumsim/quorumsim/scenario"
)

// commands is every command, in the order of the help.
var commands = []func(*app) *cobra.Command{
	fuzzCommand,
	runCommand,
	replayCommand,
	shrinkCommand,
	checkCommand,
	latencyCommand,
	listCommand,
	mergeCommand,
	zooCommand,
	buildCommand,
	initCommand,
	goCommand,
}

// An app is what every command has.
type app struct {
	name           string // of the program, for the commands that it prints
	targets        []*scenario.Target
	stdin          io.Reader
	stdout, stderr io.Writer
	results        *resultWriter // what stdout is
	noted          sync.Map      // the notes that have been printed
	json           bool
	answered       bool // the one object of --json has been printed
	handover       handover
	carried        []*kit.Kit     // by this executable
	kits           []*kit.Kit     // of the target files that this command runs
	sweeper        *explore.Local // in a child
}

// An exitStatus is the error by which a command that has said all it has to say ends the program.
// Any other error is bad usage or input.
type exitStatus int

const (
	exitViolation    exitStatus = 1
	exitUsage        exitStatus = 2
	exitInconclusive exitStatus = 3
	exitInterrupted  exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf returns the error that ends the program as a verdict demands.
func statusOf(v scenario.Verdict) error {
	switch v {
	case scenario.Fail:
		return exitViolation
	case scenario.Unknown:
		return exitInconclusive
	}
	return nil
}

// Main runs the command line for some targets, and ends the process. Call it first thing in main:
// the program starts itself again to run nodes.
func Main(targets ...*scenario.Target) {
	results := &resultWriter{file: os.Stdout}
	a := &app{name: programName(), targets: targets, stdin: os.Stdin, stdout: results, stderr: os.Stderr, results: results}
	if child.Is() {
		child.Serve(a.serve, process.Shutdown)
	}
	a.handover = takeHandover()
	a.targets = slices.Concat(targets, a.handover.filesBeside(targets))
	ctx := interruptible()
	err := a.takeCarried()
	if err == nil {
		err = a.root().ExecuteContext(ctx)
	}
	err = cmp.Or(results.err(), err)
	var status exitStatus
	switch {
	case err == nil || errors.As(err, &status):
		os.Exit(int(status))
	case ctx.Err() != nil:
		status, err = exitInterrupted, cmp.Or(results.err(), errors.New("interrupted"))
	case noVerdict(err) != "":
		status = exitInconclusive
	default:
		status = exitUsage
	}
	a.complain(err)
	// A wrong flag ends the parsing, which may not have come to --json.
	if !a.answered && (a.json || slices.Contains(os.Args, "--json")) {
		_ = printJSON(a, map[string]string{"error": err.Error()}) // The status says that it went wrong.
	}
	os.Exit(int(status))
}

func (a *app) complain(err error) {
	lines := []string{err.Error()}
	if _, byGo := errors.AsType[*gotool.Failure](err); byGo {
		lines = strings.Split(err.Error(), "\n")
	}
	fmt.Fprintf(a.stderr, "%s: ", filepath.Base(os.Args[0]))
	for _, line := range lines {
		fmt.Fprintln(a.stderr, text.Printable(line))
	}
}

// noteOnce tells the user of trouble that changes no result, unless it has done so in the same words.
func (a *app) noteOnce(note string) {
	if _, printed := a.noted.LoadOrStore(note, true); !printed {
		fmt.Fprintln(a.stderr, "note:", text.Printable(note))
	}
}

// programName returns what to type to start this program again.
func programName() string {
	if name := os.Getenv(nameVariable); name != "" {
		return name
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.Contains(filepath.ToSlash(os.Args[0]), "/go-build") {
		return "go run " + text.ShellWord(info.Path)
	}
	return text.ShellWord(os.Args[0])
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   filepath.Base(os.Args[0]),
		Short: "Test consensus protocols in a deterministic simulator",
		Long: "Test consensus protocols in a deterministic simulator.\n\n" +
			"Exit status: 0 pass, 1 violation, 2 bad usage or input, 3 inconclusive, 130 interrupted.",
		Example: "  simrun fuzz raft\n  simrun fuzz ./mysim\n  simrun fuzz store.yaml\n  simrun list raft",
		Version: version(), SilenceErrors: true, SilenceUsage: true, Args: cobra.ArbitraryArgs,
		RunE: func(root *cobra.Command, args []string) error {
			if len(args) == 0 {
				return root.Help()
			}
			return a.unknownCommand(root, args[0])
		},
	}
	root.SetOut(a.stdout)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON object")
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	root.SetFlagErrorFunc(a.explainFlag)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, c := range root.Commands() {
		c.Example = cmp.Or(c.Example, cobraExamples[c.Name()])
		if c.Name() == "help" {
			c.Args = knownTopic
		}
	}
	return root
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	return info.Main.Version + ", built with " + info.GoVersion
}

// printJSON prints a command's result for --json.
func printJSON[T any](a *app, result T) error {
	a.answered = true
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// command returns a command of this program as a person would type it.
func (a *app) command(args ...string) string {
	line := a.name
	for _, arg := range args {
		line += " " + text.ShellWord(arg)
	}
	return line
}
