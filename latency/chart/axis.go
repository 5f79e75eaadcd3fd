package chart

import (
	"math"
	"strconv"
	"time"

	"gonum.org/v1/plot"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/failover"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/sim"
)

// A span is the times that an axis must hold, in milliseconds.
type span struct{ low, high float64 }

// logFrom is the ratio of its ends from which an axis is logarithmic.
const logFrom = 25

// The room that an axis leaves around its data.
const (
	logRoom      = 0.04 // of its length, at each end
	headroom     = 1.06 // times the highest value, if it begins at zero
	linearRoom   = 10   // Otherwise the spread of the data over this, at each end,
	smallestRoom = 200  // or at least the highest value over this.
)

// milliseconds is never zero, which a logarithmic axis cannot hold.
func milliseconds(d time.Duration) float64 { return failover.Milliseconds(max(d, time.Microsecond)) }

func (s *span) include(d time.Duration) {
	ms := milliseconds(d)
	if s.high == 0 {
		s.low = ms
	}
	s.low, s.high = min(s.low, ms), max(s.high, ms)
}

// A scale is the range of an axis.
type scale struct {
	span
	logarithmic bool
}

// scale leaves room at both ends, so that it is never empty. It begins at zero unless that would hide the spread.
func (s span) scale() scale {
	switch {
	case s.high >= logFrom*s.low:
		room := math.Pow(s.high/s.low, logRoom)
		return scale{span{s.low / room, s.high * room}, true}
	case s.high >= 2*s.low || s.high == s.low:
		return scale{span: span{0, s.high * headroom}}
	}
	room := max((s.high-s.low)/linearRoom, s.high/smallestRoom)
	return scale{span: span{s.low - room, s.high + room}}
}

// at returns the time that lies a share of the way along the scale.
func (s scale) at(share float64) float64 {
	if s.logarithmic {
		return s.low * math.Pow(s.high/s.low, share)
	}
	return s.low + share*(s.high-s.low)
}

// applyTo sets an axis. Call it last, for adding data to a plot widens its axes.
func (s scale) applyTo(axis *plot.Axis) {
	axis.Min, axis.Max = s.low, s.high
	axis.Tick.Marker = plot.TickerFunc(linearTicks)
	if s.logarithmic {
		axis.Scale = plot.LogScale{}
		axis.Tick.Marker = plot.TickerFunc(logTicks)
		axis.Label.Text += ", log scale"
	}
}

func linearTicks(low, high float64) (ticks []plot.Tick) {
	const most = 8
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*factor) <= most {
			step *= factor
			break
		}
	}
	for i := int(math.Ceil(low / step)); float64(i)*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: float64(i) * step, Label: number(float64(i) * step)})
	}
	return ticks
}

func logTicks(low, high float64) (ticks []plot.Tick) {
	roomy := high/low < 1000 // Under three decades, there is room to label 2 and 5 too.
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for digit := 1; digit <= 9; digit++ {
			tick := plot.Tick{Value: float64(digit) * math.Pow10(power)}
			if digit == 1 || roomy && (digit == 2 || digit == 5) {
				tick.Label = number(tick.Value)
			}
			if tick.Value >= low && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

func number(value float64) string {
	if value >= 1000 {
		return text.Number(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

func timeLabel(series []*latency.Series) string {
	label := "time to a new leader (ms)"
	for _, s := range series {
		if s.Setup.Until != series[0].Setup.Until {
			return "time from the fault (ms)"
		}
		if s.Setup.Until == latency.Served {
			label = "time to a served client (ms)"
		}
	}
	return label
}

func percent(share sim.Ratio) float64 { return float64(share) / float64(sim.Percent) }
