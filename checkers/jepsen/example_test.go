package jepsen_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

func ExampleRead() {
	model, err := jepsen.ModelNamed("cas-register")
	if err != nil {
		log.Fatal(err)
	}
	history, err := jepsen.Read(strings.NewReader(`
		{:process 0, :type :invoke, :f :write, :value 3}
		{:process 0, :type :ok, :f :write, :value 3}
		{:process 1, :type :invoke, :f :read}
		{:process 1, :type :ok, :f :read, :value nil}`), "history.edn", model)
	if err != nil {
		log.Fatal(err)
	}
	report, err := history.Check(0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Reason)
	fmt.Println(report.Notes[0])
	// Output:
	// get → nil (process 1, lines 4-5) missed put 3 (process 0, lines 2-3), which had returned before it was called
	// it passes with --nil-reads any: Knossos accepts any nil read, taking its value as unknown
}

func ExampleWrite() {
	err := jepsen.Write(os.Stdout, []linear.Op{
		{Kind: linear.Put, Key: "x", Value: "1", Call: 1, Return: linear.Pending},
		{Kind: linear.CAS, Key: "x", Expect: "", Value: "2", Result: "1", Call: 2, Return: 3},
	}, jepsen.EDN)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// {:index 0, :process 0, :type :invoke, :f :put, :key "x", :value "1"}
	// {:index 1, :process 1, :type :invoke, :f :cas, :key "x", :value ["" "2"]}
	// {:index 2, :process 1, :type :ok, :f :cas, :key "x", :value "1"}
	// {:index 3, :process 0, :type :info, :f :put, :key "x", :value "1"}
}
