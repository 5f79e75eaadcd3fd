// Planted prints the story of a scenario of Raft. A test builds it with a bug planted.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func main() {
	t, s, err := scenario.Load(os.Args[1], raft.Target)
	if err != nil {
		log.Fatal(err)
	}
	story, err := report.Story(t, s)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(strings.Join(story, "\n"))
}
