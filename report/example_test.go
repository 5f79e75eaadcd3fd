package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func ExampleStory() {
	target, s, err := scenario.Load("testdata/lost-vote.yaml", raft.Target)
	if err != nil {
		log.Fatal(err)
	}
	story, err := report.Story(target, s)
	if err != nil {
		log.Fatal(err)
	}
	for _, line := range story {
		if _, deed, found := strings.Cut(line, "n3 "); found && strings.HasPrefix(deed, "votes") {
			fmt.Println("n3", deed)
		}
	}
	// Output:
	// n3 votes for n1 in term 1
	// n3 votes for n2 in term 1
}
