package checkers_test

import (
	"fmt"
	"log"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

type usurper struct{}

func (usurper) Receive(sim.ID, any) {}
func (usurper) Timer(int)           {}

// Every node reports that it leads the same term.
func Example() {
	start := func(env *sim.Env) sim.Node {
		env.Leads(7)
		return usurper{}
	}
	target := &scenario.Target{
		Name: "usurpers", Words: checkers.Words{Epoch: "term"},
		Setup: func(*scenario.Config) (scenario.System, error) {
			return scenario.System{Start: start, Timeout: time.Second}, nil
		},
	}
	result, err := scenario.Run(target, scenario.New(target), scenario.Probes{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Violation.Check == checkers.ElectionSafety, result.Violation.Message)
	// Output: true n1 and n2 both lead term 7
}
