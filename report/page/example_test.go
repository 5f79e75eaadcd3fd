package page_test

import (
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/quorumsim/quorumsim/report/page"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func ExampleWrite() {
	var html strings.Builder
	if err := page.Write(&html, raft.Target, scenario.New(raft.Target)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile("<title>.*</title>").FindString(html.String()))
	// Output: <title>raft: every check holds</title>
}
