package pbft_test

import (
	"fmt"
	"log"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
)

// One faulty replica in four cannot split the honest ones, even as their primary. Two can.
func Example() {
	for _, faulty := range []faults.Who{"n1", "n1, n2"} {
		s := scenario.New(pbft.Target)
		s.Byzantine = faulty
		s.Faults = []faults.Fault{{Do: "lie", How: "split", Node: faulty}}
		result, err := scenario.Run(pbft.Target, s, scenario.Probes{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s %q\n", faulty, result.Verdict, result.Check())
	}
	// Output:
	// n1: pass ""
	// n1, n2: fail "agreement"
}
