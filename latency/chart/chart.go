package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/failover"
	"github.com/quorumsim/quorumsim/latency"
)

// A Panel is one kind of plot.
type Panel string

// The panels.
const (
	CDF       Panel = "cdf"
	Histogram Panel = "histogram"
	Quantiles Panel = "quantiles"
)

var (
	formats    = []string{"svg", "png", "pdf"}
	panelNames = []string{string(CDF), string(Histogram), string(Quantiles)}
)

// A Chart is panels, one above the other, in some file format.
type Chart struct {
	format string
	panels []Panel
}

// New returns the chart for a file whose name ends in .svg, .png or .pdf.
// If no panel is named it has all, but quantiles only if there are several series.
func New(file string, panels ...Panel) (*Chart, error) {
	c := &Chart{format: strings.ToLower(strings.TrimPrefix(filepath.Ext(file), "."))}
	if !slices.Contains(formats, c.format) {
		return nil, fmt.Errorf("the name of a plot must end in .svg, .png or .pdf, and %q does not", file)
	}
	for _, p := range panels {
		name := strings.ToLower(strings.TrimSpace(string(p)))
		if !slices.Contains(panelNames, name) {
			return nil, text.Unknown("panel", name, panelNames)
		}
		if !slices.Contains(c.panels, Panel(name)) {
			c.panels = append(c.panels, Panel(name))
		}
	}
	return c, nil
}

// Write draws series, each of which has at least one trial.
func (c *Chart) Write(w io.Writer, series ...*latency.Series) error {
	if len(series) == 0 || slices.ContainsFunc(series, func(s *latency.Series) bool { return len(s.Trials) == 0 }) {
		return errors.New("there are no trials to plot")
	}
	figures, notes := c.figures(series), captions(series)
	height := 2*margin + vg.Length(len(notes))*lineHeight
	var legendWidth vg.Length
	for _, f := range figures {
		height += f.height()
		legendWidth = max(legendWidth, f.legend.Rectangle(draw.Canvas{}).Size().X)
	}
	page, err := draw.NewFormattedCanvas(plotWidth+legendWidth+4*margin, height, c.format)
	if err != nil {
		return err
	}
	whole := draw.New(page)
	whole.FillPolygon(white, corners(whole.Rectangle))
	rest := draw.Crop(whole, margin, -margin, margin, -margin)
	for _, f := range figures {
		row := draw.Crop(rest, 0, 0, rest.Size().Y-f.height()+margin, 0)
		f.draw(draw.Crop(row, 0, -legendWidth-2*margin, 0, 0))
		f.legend.Draw(draw.Crop(row, row.Size().X-legendWidth, 0, 0, -lineHeight))
		rest.Max.Y -= f.height()
	}
	for i, note := range notes {
		rest.FillText(captionStyle(), vg.Point{X: rest.Min.X, Y: rest.Max.Y - vg.Length(i+1)*lineHeight}, note)
	}
	_, err = page.WriteTo(w)
	return err
}

func (c *Chart) figures(series []*latency.Series) (figures []*figure) {
	panels := c.panels
	if panels == nil {
		panels = []Panel{CDF, Histogram}
		if len(series) > 1 {
			panels = append(panels, Quantiles)
		}
	}
	for _, panel := range panels {
		if panel == Quantiles {
			figures = append(figures, quantiles(series))
			continue
		}
		titles, groups := groupBy(series, func(s *latency.Series) string {
			if s.Source == nil {
				return ""
			}
			return s.Source.Panel
		})
		for i, group := range groups {
			if panel == CDF {
				figures = append(figures, cdf(cmp.Or(titles[i], "Distribution"), group))
			} else {
				figures = append(figures, histogram(cmp.Or(titles[i], "Histogram"), group))
			}
		}
	}
	return figures
}

// groupBy keeps the order in which keys first appear.
func groupBy(series []*latency.Series, key func(*latency.Series) string) (keys []string, groups [][]*latency.Series) {
	for _, s := range series {
		i := slices.Index(keys, key(s))
		if i < 0 {
			i = len(keys)
			keys = append(keys, key(s))
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return keys, groups
}

// captions returns the lines under the panels: what the series have in common, and whose data are behind them.
func captions(series []*latency.Series) []string {
	targets, _ := groupBy(series, func(s *latency.Series) string { return s.Target.Name })
	lines := []string{strings.Join(targets, ", ") + ":"}
	for _, fact := range failover.SharedFacts(series...) {
		last := &lines[len(lines)-1]
		if captionStyle().Width(*last+fact) < plotWidth {
			*last += " " + fact + ","
		} else {
			lines = append(lines, fact+",")
		}
	}
	lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], ",:")
	lines = append(lines, failover.Particulars(series...)...)
	preset, err := latency.FindPreset(series[0].Target, series[0].Setup.Preset)
	if err == nil && preset.Credit != "" {
		lines = append(lines, "Published: "+preset.Credit)
	}
	for i := range lines {
		lines[i] = text.Printable(lines[i])
	}
	return lines
}
