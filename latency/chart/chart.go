package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quorumsim/quorumsim/internal/base/text"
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
	height, legendWidth := 2*margin+vg.Length(len(notes))*lineHeight, vg.Length(0)
	for _, f := range figures {
		height, legendWidth = height+f.height(), max(legendWidth, f.legend.Rectangle(draw.Canvas{}).Size().X)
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
		if panels = []Panel{CDF, Histogram}; len(series) > 1 {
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
			i, keys, groups = len(keys), append(keys, key(s)), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return keys, groups
}

// captions returns the lines under the panels: what the series have in common, and whose data are behind them.
func captions(series []*latency.Series) []string {
	targets, _ := groupBy(series, func(s *latency.Series) string { return s.Target.Name })
	lines := []string{strings.Join(targets, ", ") + ":"}
	for _, fact := range latency.SharedFacts(series...) {
		if last := &lines[len(lines)-1]; captionStyle().Width(*last+fact) < plotWidth {
			*last += " " + fact + ","
		} else {
			lines = append(lines, fact+",")
		}
	}
	lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], ",:")
	lines = append(lines, latency.Particulars(series...)...)
	if preset, err := latency.FindPreset(series[0].Target, series[0].Setup.Preset); err == nil && preset.Credit != "" {
		lines = append(lines, "Published: "+preset.Credit)
	}
	for i := range lines {
		lines[i] = text.Printable(lines[i])
	}
	return lines
}

// A figure is one plot, with its legend beside it and not over the data.
type figure struct {
	plot    *plot.Plot
	legend  plot.Legend
	entries int
}

func newFigure(title, xLabel, yLabel string) *figure {
	f := &figure{plot: plot.New(), legend: plot.NewLegend()}
	p := f.plot
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = text.Printable(title), text.Printable(xLabel), yLabel
	p.Title.TextStyle.Font, p.Title.Padding, p.BackgroundColor = sans(12), margin/2, nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(10), sans(9), margin/2
	}
	f.legend.Top, f.legend.Left, f.legend.TextStyle.Font, f.legend.Padding, f.legend.ThumbnailWidth = true, true, sans(9), 3, 26
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = faint, faint
	p.Add(grid)
	return f
}

// draw writes the axes' labels itself: on a logarithmic axis the library leaves room for them in the wrong place.
func (f *figure) draw(c draw.Canvas) {
	x, y := &f.plot.X.Label, &f.plot.Y.Label
	xText, yText := x.Text, y.Text
	x.Text, y.Text = " ", " "
	f.plot.Draw(c)
	data := f.plot.DataCanvas(c)
	style := x.TextStyle
	style.XAlign, style.YAlign = draw.XCenter, draw.YBottom
	c.FillText(style, vg.Point{X: data.Center().X, Y: c.Min.Y}, xText)
	style.Rotation, style.YAlign = math.Pi/2, draw.YTop
	c.FillText(style, vg.Point{X: c.Min.X, Y: data.Center().Y}, yText)
}

func (f *figure) explain(name string, marks ...plot.Thumbnailer) {
	f.entries++
	f.legend.Add(text.Printable(name), marks...)
}

func (f *figure) height() vg.Length { return max(plotHeight, vg.Length(f.entries+2)*lineHeight) }

func (f *figure) line(style draw.LineStyle, points plotter.XYs) *plotter.Line {
	l := &plotter.Line{XYs: points, LineStyle: style}
	f.plot.Add(l)
	return l
}

func (f *figure) dots(style draw.GlyphStyle, points plotter.XYs) {
	f.plot.Add(&plotter.Scatter{XYs: points, GlyphStyle: style})
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}
