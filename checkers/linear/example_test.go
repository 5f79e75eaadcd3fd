package linear_test

import (
	"fmt"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

func ExampleCheck() {
	history := []linear.Op{
		{Client: 0, Kind: linear.Put, Key: "x", Value: "1", Call: 1, Return: 2},
		{Client: 1, Kind: linear.Put, Key: "y", Value: "2", Call: 3, Return: linear.Pending},
		{Client: 0, Kind: linear.Put, Key: "x", Value: "3", Call: 4, Return: 5},
		{Client: 2, Kind: linear.Get, Key: "x", Result: "1", Call: 6, Return: 7},
	}
	result := linear.Check(linear.KV, history, 0)
	fmt.Println(result.Verdict)
	for _, i := range result.Witness {
		fmt.Println(history[i])
	}
	// Output:
	// fail
	// put x "1"
	// put x "3"
	// get x → "1"
}

func ExampleCheckModel() {
	counter := porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, _, output any) (bool, any) { return output == state.(int)+1, state.(int) + 1 },
	}
	result := linear.CheckModel(counter, []porcupine.Operation{
		{Input: "increment", Output: 1, Call: 1, Return: 2},
		{Input: "increment", Output: 2, Call: 3, Return: 5},
		{Input: "increment", Output: 2, Call: 4, Return: 6},
	}, 0)
	fmt.Println(result.Verdict, result.Witness)
	// Output: fail [1 2]
}
