package checkers_test

import (
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/sim"
)

// Two nodes report that they lead the same term.
func Example() {
	world := sim.New(sim.Config{})
	defer world.Close()
	invariants := checkers.NewInvariants(world, checkers.Words{Epoch: "term"}, 3, 0)
	leads := &sim.Observation{Kind: sim.Leads, Args: [3]uint64{7}}
	for step, node := range []sim.ID{2, 3} {
		if v := invariants.Observe(node, step, leads); v != nil {
			fmt.Printf("%s: %s\n", v.Check, v.Message)
		}
	}
	// Output: election-safety: n2 and n3 both lead term 7
}
