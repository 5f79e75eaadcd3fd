package page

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

	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
)

//go:embed assets
var assets embed.FS

// maxData is the most bytes of a page that the run may take, which keeps the whole under 10 MB.
const maxData = 9_800_000

// Write runs a scenario and writes its page. Of a run that is longer than [report.Window],
// or too wordy for 10 MB, the page has the part around the failure, and says so.
func Write(w io.Writer, t *scenario.Target, s *scenario.Scenario) error {
	r, err := report.Record(t, s)
	if err != nil {
		return err
	}
	story := r.Story()
	picture, err := drawHistory(r)
	if err != nil {
		return err
	}
	for {
		d := newData(r, story, picture)
		packed, err := pack(d)
		if err != nil {
			return err
		}
		if len(packed) <= maxData {
			script := asset("run.js") + asset("marks.js") + asset("diagram.js") + asset("panel.js") + asset("main.js")
			_, err := strings.NewReplacer(
				"{{title}}", html.EscapeString(d.Target+": "+d.Headline), "{{style}}", asset("page.css"),
				"{{data}}", packed, "{{script}}", script,
			).WriteString(w, asset("page.html"))
			return err
		}
		if !r.Narrow() {
			return errors.New("the run is too large for a page")
		}
	}
}

func asset(name string) string {
	contents, _ := assets.ReadFile("assets/" + name) // It is compiled in.
	return string(contents)
}

func pack(d *data) (string, error) {
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, 4) // The level is valid.
	if err := errors.Join(json.NewEncoder(zipped).Encode(d), zipped.Close()); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes()), nil
}
