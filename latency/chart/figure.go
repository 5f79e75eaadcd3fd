package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

// A figure is one plot, with its legend beside it and not over the data.
type figure struct {
	plot    *plot.Plot
	legend  plot.Legend
	entries int
}

func newFigure(title, xLabel, yLabel string) *figure {
	f := &figure{plot: plot.New(), legend: plot.NewLegend()}
	p := f.plot
	p.BackgroundColor = nil
	p.Title.Text = text.Printable(title)
	p.Title.TextStyle.Font = sans(titleSize)
	p.Title.Padding = margin / 2
	p.X.Label.Text = text.Printable(xLabel)
	p.Y.Label.Text = yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = sans(labelSize)
		axis.Label.Padding = margin / 2
		axis.Tick.Label.Font = sans(smallSize)
	}
	f.legend.Top, f.legend.Left = true, true
	f.legend.TextStyle.Font = sans(smallSize)
	f.legend.Padding = legendPadding
	f.legend.ThumbnailWidth = legendSampleWidth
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
	style.Rotation = math.Pi / 2
	style.YAlign = draw.YTop
	c.FillText(style, vg.Point{X: c.Min.X, Y: data.Center().Y}, yText)
}

func (f *figure) addToLegend(name string, marks ...plot.Thumbnailer) {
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
