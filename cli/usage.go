package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
)

// cobraExamples are the examples of the commands that cobra adds.
var cobraExamples = map[string]string{
	"help":       "  simrun help fuzz",
	"completion": "  source <(simrun completion bash)",
}

// takes demands from least to most arguments, which what puts in words.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) >= least && len(args) <= most:
			return nil
		case c.Flags().Changed("trace") && slices.Contains(args, "json"):
			return errors.New("the form of a trace follows an equals sign: --trace=json")
		}
		return fmt.Errorf("%s takes %s, and got %d; see %s --help", c.Name(), what, len(args), c.CommandPath())
	}
}

// one demands exactly one argument.
func one(what string) cobra.PositionalArgs { return takes(1, 1, "one "+what) }

func (a *app) unknownCommand(root *cobra.Command, name string) error {
	if t, err := scenario.Find(name, a.targets...); err == nil {
		return fmt.Errorf("the command comes before the target, as in %s", a.command("fuzz", t.Name))
	}
	return text.Unknown("command", name, commandNames(root))
}

// knownTopic demands that help is asked about a command, or about nothing.
func knownTopic(help *cobra.Command, args []string) error {
	topics := commandNames(help.Root())
	if len(args) == 0 || slices.Contains(topics, args[0]) {
		return nil
	}
	return text.Unknown("help topic", args[0], topics)
}

func commandNames(root *cobra.Command) (names []string) {
	for _, c := range root.Commands() {
		names = append(names, c.Name())
	}
	return names
}

// explainFlag names the nearest flag to an unknown one, or the unknown command that it follows.
func (a *app) explainFlag(c *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	if args := c.Flags().Args(); !c.HasParent() && len(args) > 0 {
		return a.unknownCommand(c, args[0])
	}
	var names []string
	c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return text.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
}

// addSeedFlag adds --seed. Unlike the library's numbers it is always decimal, as --seeds and scenario files are.
func addSeedFlag(c *cobra.Command, seed *uint64, usage string) {
	c.Flags().Func("seed", usage, func(value string) (err error) {
		*seed, err = strconv.ParseUint(value, 10, 64)
		if err != nil {
			return fmt.Errorf("it must be a whole number from 0 to %d", uint64(scenario.MaxSeed))
		}
		return nil
	})
}
