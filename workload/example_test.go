package workload_test

import (
	"fmt"
	"log"

	"github.com/quorumsim/quorumsim/workload"
)

// A service turns operations into commands, which its machine executes.
func Example() {
	machine := workload.KV.New()
	for _, op := range []workload.Op{
		{Do: "put", Key: "x", Value: "a"},
		{Do: "append", Key: "x", Value: "b"},
		{Do: "get", Key: "x"},
	} {
		command, _, err := workload.KV.Encode(nil, &op)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s → %q\n", op, machine.Apply(command))
	}
	// Output:
	// put x "a" → ""
	// append x "b" → ""
	// get x → "ab"
}
