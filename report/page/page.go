package page

// This file assembles the page: the template, its style and scripts, and the run as compressed data.

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html"
	"io"
	"strings"

	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/report/internal/story"
	"github.com/quorumsim/quorumsim/scenario"
)

//go:embed assets
var assets embed.FS

const (
	// maxData is the most bytes of a page that the run may take, which keeps the whole under 10 MB.
	maxData = 9_800_000
	// gzipLevel favours speed, since a long run may be packed several times before it fits.
	gzipLevel = 4
)

// scripts are in the order in which they depend on each other.
var scripts = []string{"run.js", "marks.js", "diagram.js", "panel.js", "main.js"}

// Write runs a scenario and writes its page. Of a run that is longer than 120,000 steps,
// or too wordy for 10 MB, the page has the part around the failure, and says so.
func Write(w io.Writer, t *scenario.Target, s *scenario.Scenario) error {
	r, err := recording.Record(t, s)
	if err != nil {
		return err
	}
	lines := story.Tell(r)
	picture, err := drawHistory(r)
	if err != nil {
		return err
	}
	for {
		d := newData(r, lines, picture)
		packed, err := pack(d)
		if err != nil {
			return err
		}
		if len(packed) <= maxData {
			return fillTemplate(w, d.Target+": "+d.Headline, packed)
		}
		if !r.Narrow() {
			return errors.New("the run is too large for a page")
		}
	}
}

func fillTemplate(w io.Writer, title, packed string) error {
	script := ""
	for _, name := range scripts {
		script += asset(name)
	}
	replacer := strings.NewReplacer(
		"{{title}}", html.EscapeString(title),
		"{{style}}", asset("page.css"),
		"{{data}}", packed,
		"{{script}}", script,
	)
	_, err := replacer.WriteString(w, asset("page.html"))
	return err
}

func asset(name string) string {
	contents, _ := assets.ReadFile("assets/" + name) // It is compiled in.
	return string(contents)
}

// pack returns the data as JSON, compressed and then in base64.
func pack(d *data) (string, error) {
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzipLevel) // The level is valid.
	if err := json.NewEncoder(zipped).Encode(d); err != nil {
		return "", err
	}
	if err := zipped.Close(); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes()), nil
}
