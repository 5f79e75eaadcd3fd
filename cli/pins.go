package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/quorumsim/quorumsim/explore"
)

// addClusterFlags adds the flags that run, fuzz and latency share.
func addClusterFlags(c *cobra.Command, pins *explore.Pins) {
	flags := c.Flags()
	flags.Func("nodes", "run `N` nodes", func(value string) (err error) {
		pins.Nodes, err = wholeNumber(value, 1)
		return err
	})
	flags.Func("byzantine", "make exactly `N` nodes Byzantine, for the whole run", func(value string) error {
		n, err := wholeNumber(value, 0)
		pins.Byzantine = &n
		return err
	})
	flags.Func("set", "set one of the target's options, as `OPTION=VALUE`; may be repeated", func(setting string) error {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return errors.New("write it as OPTION=VALUE")
		}
		if pins.Options == nil {
			pins.Options = map[string]string{}
		}
		pins.Options[strings.ToLower(strings.TrimSpace(name))] = value
		return nil
	})
	flags.StringSliceVar(&pins.Faults, "faults", nil,
		"draw only these `KINDS` of fault, or none; \"default\" is the usual ones, and -KIND takes one away")
}

// addSearchFlags adds the flags that, with a seed, name a run.
func addSearchFlags(c *cobra.Command, pins *explore.Pins) {
	addClusterFlags(c, pins)
	flags := c.Flags()
	flags.Func("clients", "run `N` clients", func(value string) (err error) {
		pins.Clients, err = wholeNumber(value, 1)
		return err
	})
	flags.StringVar(&pins.Service, "service", "", "replicate this `SERVICE`")
	addTimeFlag(c, &pins.Duration, "duration", "simulate this much `TIME` of faults before the calm phase")
	flags.StringVar(&pins.Strategy, "strategy", explore.Mixed, "how seeds are drawn: mixed, or uniform as a baseline")
}

// addTimeFlag adds a flag whose field stays zero if it is left out, and which therefore refuses a zero.
func addTimeFlag(c *cobra.Command, field *time.Duration, name, usage string) {
	c.Flags().Func(name, usage, func(value string) error {
		d, err := time.ParseDuration(value)
		if err != nil || d <= 0 {
			return errors.New("it must be a time above zero, such as 30s")
		}
		*field = d
		return nil
	})
}

func wholeNumber(value string, least int) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < least {
		return 0, fmt.Errorf("it must be a whole number from %d up", least)
	}
	return n, nil
}

// generator returns the generator for a target, as a user has typed it, and the flags.
func (a *app) generator(ctx context.Context, typed string, pins explore.Pins) (*explore.Generator, error) {
	targets, err := a.typedTargets(ctx, typed)
	if err != nil {
		return nil, err
	}
	return explore.NewGenerator(targets[0], pins)
}
