package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
)

// addModelFlags adds the flags that say how a history is to be read.
func addModelFlags(c *cobra.Command) {
	c.Flags().String("initial", "", "the value `V` of a key that was never written (default nil, or the empty string in kv)")
	for _, convention := range jepsen.Conventions() {
		c.Flags().String(convention.Name, "", convention.About)
		choices := cobra.FixedCompletions(convention.Choices, cobra.ShellCompDirectiveNoFileComp)
		cobra.CheckErr(c.RegisterFlagCompletionFunc(convention.Name, choices))
	}
}

func modelNamed(name string) (jepsen.Model, error) {
	if name == "" {
		return jepsen.Model{}, fmt.Errorf("check needs --model, one of %s", strings.Join(jepsen.ModelNames(), ", "))
	}
	return jepsen.ModelNamed(name)
}

// withFlags applies the flags of addModelFlags.
func withFlags(m jepsen.Model, flags *pflag.FlagSet) (_ jepsen.Model, err error) {
	if flags.Changed("initial") {
		m, err = m.StartingAt(flags.Lookup("initial").Value.String())
		if err != nil {
			return m, fmt.Errorf("--initial: %w", err)
		}
	}
	for _, convention := range jepsen.Conventions() {
		if !flags.Changed(convention.Name) {
			continue
		}
		m, err = m.With(convention.Name, flags.Lookup(convention.Name).Value.String())
		if err != nil {
			return m, fmt.Errorf("--%s: %w", convention.Name, err)
		}
	}
	return m, nil
}

// refuseTransactions spares someone with a history for Elle the search for a model that fits.
func (a *app) refuseTransactions(files []string) error {
	for _, file := range files {
		r, name, err := a.openHistory(file)
		if err != nil {
			continue // The model is the first thing to put right.
		}
		err = jepsen.RefuseTransactions(r, name)
		r.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
