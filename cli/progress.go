package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/text"
)

// progress shows how far a campaign is, as a bar, on a terminal only.
type progress struct {
	bar      *bar
	campaign *explore.Campaign
	began    time.Time
}

func isTerminal(stream io.Writer) bool {
	if results, ok := stream.(*resultWriter); ok {
		stream = results.file
	}
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) startProgress(name string, c *explore.Campaign) *progress {
	fmt.Fprintf(a.stderr, "fuzzing %s from seed %d on %s\n", text.Printable(name), c.First, text.Count(len(c.Workers), "worker"))
	return &progress{a.newBar(), c, time.Now()}
}

func (p *progress) show(t *explore.Tally) {
	c := p.campaign
	done := float64(t.Runs) / float64(c.Last-c.First+1)
	if c.For > 0 {
		done = max(done, float64(time.Since(p.began))/float64(c.For))
	}
	if c.CPU > 0 {
		done = max(done, float64(t.CPU)/float64(c.CPU))
	}
	var failed int64
	for _, g := range t.Groups {
		failed += g.Count
	}
	p.bar.show(done, fmt.Sprintf("%s, %s failed", text.Count(t.Runs, "run"), text.Number(failed)))
}

func (p *progress) clear() { p.bar.clear() }
