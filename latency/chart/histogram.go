package chart

import (
	"cmp"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/quorumsim/quorumsim/latency"
)

const (
	bins = 50
	// Unfinished trials have a bar of their own, some bins past the last.
	unfinishedFrom = bins + 4
	unfinishedTo   = bins + 8
)

// histogram draws each series' outline over the same bins.
func histogram(title string, series []*latency.Series) *figure {
	f := newFigure(title, timeLabel(series), "trials (%)")
	times, covered := timesOf(series)
	if covered.high == 0 {
		covered.include(series[0].Setup.Limit)
	}
	binned := covered.scale()
	axis := binned
	for i, s := range series {
		outline := outlineOf(times[i], len(s.Trials), binned)
		f.addToLegend(label(s, len(times[i])), f.area(i, outline))
		if unfinished := len(s.Trials) - len(times[i]); unfinished > 0 {
			left, right := binned.edge(unfinishedFrom), binned.edge(unfinishedTo)
			top := percentOf(unfinished, len(s.Trials))
			f.area(i, plotter.XYs{{X: left}, {X: left, Y: top}, {X: right, Y: top}, {X: right}})
			axis.high = binned.edge(unfinishedTo + 1)
		}
	}
	axis.applyTo(&f.plot.X)
	if axis != binned {
		ticks := f.plot.X.Tick.Marker.Ticks(binned.low, binned.high)
		underBar := plot.Tick{Value: binned.edge((unfinishedFrom + unfinishedTo) / 2), Label: "unfinished"}
		f.plot.X.Tick.Marker = plot.ConstantTicks(append(ticks, underBar))
	}
	scale{span: span{0, f.plot.Y.Max * headroom}}.applyTo(&f.plot.Y)
	return f
}

// edge returns the time at which a bin begins.
func (s scale) edge(bin int) float64 { return s.at(float64(bin) / bins) }

// outlineOf returns the corners of the bars for some sorted times.
func outlineOf(times []time.Duration, trials int, binned scale) plotter.XYs {
	compare := func(t time.Duration, edge float64) int { return cmp.Compare(milliseconds(t), edge) }
	outline := plotter.XYs{{X: binned.edge(0)}}
	for bin := range bins {
		left, right := binned.edge(bin), binned.edge(bin+1)
		count, _ := slices.BinarySearchFunc(times, right, compare)
		times = times[count:]
		top := percentOf(count, trials)
		outline = append(outline, plotter.XY{X: left, Y: top}, plotter.XY{X: right, Y: top})
	}
	return append(outline, plotter.XY{X: binned.edge(bins)})
}

func percentOf(count, trials int) float64 { return 100 * float64(count) / float64(trials) }

func (f *figure) area(i int, outline plotter.XYs) plot.Thumbnailer {
	f.line(stroke(i), outline).FillColor = translucent(i)
	return &plotter.Line{LineStyle: stroke(i)}
}
