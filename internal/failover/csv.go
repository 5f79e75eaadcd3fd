package failover

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/latency"
)

// WriteCSV writes a header and one row for each trial.
func WriteCSV(w io.Writer, series ...*latency.Series) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"series", "seed", "outcome", "latency_ms", "epochs", "fault_at_ms"}) // An error stays, for Error.
	for _, s := range series {
		name := s.Name
		if strings.IndexAny(name, "=+-@\t\r") == 0 {
			name = "'" + name // A spreadsheet would run it as a formula.
		}
		for _, t := range s.Trials {
			_ = out.Write([]string{
				name, strconv.FormatUint(t.Seed, 10), string(t.Outcome), csvTime(t.Took), strconv.FormatUint(t.Epochs, 10), csvTime(t.At),
			})
		}
	}
	out.Flush()
	return out.Error()
}

func csvTime(d time.Duration) string { return strconv.FormatFloat(Milliseconds(d), 'f', 3, 64) }

// Milliseconds returns a time in the unit of tables and plots, to the microsecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
