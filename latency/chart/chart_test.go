package chart_test

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/latency/chart"
	"github.com/quorumsim/quorumsim/scenario"
)

const unfinished = -1

func series(name string, times ...time.Duration) *latency.Series {
	s := &latency.Series{Name: name, Target: &scenario.Target{Name: "toy"}, Setup: latency.Setup{Limit: time.Minute, Until: latency.Leader}}
	for _, took := range times {
		trial := latency.Trial{Outcome: latency.Finished, Took: took}
		if took == unfinished {
			trial = latency.Trial{Outcome: latency.Unfinished, Took: s.Setup.Limit}
		}
		s.Trials = append(s.Trials, trial)
	}
	return s
}

func draw(t *testing.T, file string, all ...*latency.Series) []byte {
	t.Helper()
	c, err := chart.New(file, chart.CDF, chart.Histogram, chart.Quantiles)
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, c.Write(&out, all...))
	return out.Bytes()
}

// words returns all the text of an SVG, which must be well formed.
func words(t *testing.T, svg []byte) string {
	t.Helper()
	var parsed struct {
		Text []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &parsed))
	return strings.Join(parsed.Text, "\n")
}

func TestAwkwardData(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		series *latency.Series
		shows  string
		log    bool
	}{
		{series("one", 5*ms), "one", false},
		{series("equal", 5*ms, 5*ms, 5*ms), "time to a new leader (ms)", false},
		{series("zero", 0, 0), "zero", false},
		{series("wide", 0, ms, 50*time.Second), "wide", true},
		{series("none", unfinished, unfinished), "none (2 of 2 unfinished)", false},
		{series("some", ms, unfinished), "given up at the limit", true},
		{series("<b>&\x1b", ms), `<b>&\x1b`, false},
	} {
		svg := draw(t, "a.svg", c.series)
		require.NotRegexp(t, `NaN|Inf`, string(svg), c.series.Name)
		require.Contains(t, words(t, svg), c.shows)
		require.Equal(t, c.log, strings.Contains(words(t, svg), "log scale"), c.series.Name)
		require.Equal(t, svg, draw(t, "a.svg", c.series))
	}
}

func TestFormats(t *testing.T) {
	all := []*latency.Series{series("a", time.Second, unfinished), series("b", 2*time.Second)}
	_, err := png.Decode(bytes.NewReader(draw(t, "a.PNG", all...)))
	require.NoError(t, err)
	require.True(t, bytes.HasPrefix(draw(t, "a.pdf", all...), []byte("%PDF")))
	_, err = chart.New("a.gif")
	require.ErrorContains(t, err, ".svg, .png or .pdf")
}
