package targetfile_test

import (
	"fmt"

	"github.com/quorumsim/quorumsim/targetfile"
)

func ExampleParse() {
	_, err := targetfile.Parse("store.yaml", []byte(`node:
  go: ./server
  args: ['--name={{.Names}}']
client:
  go: ./client
`))
	fmt.Println(err)
	// Output: store.yaml:3: in the template: unknown field "Names"; did you mean "Name"?
}

func ExampleFile_Target() {
	target, err := targetfile.File{
		Name:    "store",
		Options: map[string]targetfile.Option{"batch": {Draw: []string{"1", "64"}}},
		Node:    targetfile.Program{Go: "./server", Args: []string{"--name={{.Name}}", "--batch={{.batch}}"}},
		Client:  targetfile.Program{Go: "./client"},
	}.Target(".")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(target.Name) // It is ready for simtest.Fuzz.
}
