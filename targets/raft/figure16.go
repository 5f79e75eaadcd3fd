package raft

import (
	"errors"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// figure16 is the experiment of §9.3 of the Raft paper. Its delay and sync time are fitted, once for all ranges.
//
// The quantiles are computed from Diego Ongaro's 9,100 trials, as Heidi Howard published them in
// heidihoward/ocaml-raft-data (raw/usableFormat.csv, commit 6230d71; MIT licence, copyright 2014 Heidi-ann).
var figure16 = scenario.Preset{
	Name:    "raft-figure-16",
	Doc:     "the Raft paper's time without a leader, for ten ranges of election timeout",
	Credit:  "Diego Ongaro's trials for the Raft paper's Figure 16, from Heidi Howard's ocaml-raft-data",
	Nodes:   5,
	Clients: 4,
	Network: sim.Range{Min: 500 * time.Microsecond, Max: 3500 * time.Microsecond},
	Sync:    sim.Range{Min: 1200 * time.Microsecond, Max: 1200 * time.Microsecond},
	Limit:   10 * time.Minute,
	Stage:   unevenLogs,
	Series: []scenario.PresetSeries{
		figure16Series(150, 150, 9865, 16353, 18731, 27164, 30304, 36348, 40656, 49708, 56121, 66335, 84062, 104974, 255424),
		figure16Series(150, 151, 112.2, 285.0, 434.3, 688.6, 848.9, 1020, 1198, 1474, 1779, 2231, 3132, 3901, 5982),
		figure16Series(150, 155, 92.8, 106.2, 119.2, 143.0, 243.3, 266.6, 287.3, 308.1, 418.9, 452.1, 606.4, 763.1, 1224),
		figure16Series(150, 175, 89.4, 101.8, 106.7, 115.7, 124.3, 133.0, 140.9, 150.0, 159.6, 172.6, 291.0, 313.0, 462.5),
		figure16Series(150, 200, 94.1, 103.8, 110.2, 119.6, 129.0, 138.0, 146.4, 153.9, 162.2, 172.4, 193.4, 292.8, 344.7),
		figure16Series(150, 300, 102.7, 114.5, 124.4, 138.1, 148.4, 159.6, 171.2, 184.6, 199.6, 216.5, 244.0, 264.1, 405.4),
		figure16Series(12, 24, 16.7, 18.5, 19.7, 22.9, 25.7, 27.9, 30.0, 32.8, 39.1, 44.6, 52.4, 66.2, 86.8),
		figure16Series(25, 50, 25.3, 28.8, 30.5, 33.7, 36.7, 39.7, 43.0, 46.2, 50.4, 55.0, 73.3, 82.8, 118.0),
		figure16Series(50, 100, 38.8, 44.1, 47.5, 54.0, 58.5, 62.0, 66.7, 70.8, 76.5, 83.9, 95.6, 119.8, 168.0),
		figure16Series(100, 200, 68.9, 77.7, 85.1, 95.3, 104.7, 110.9, 120.0, 128.8, 139.7, 152.1, 165.5, 181.4, 272.8),
	},
}

var publishedPercents = []sim.Ratio{1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99}

// figure16Series takes a range of election timeouts, and the time at each of publishedPercents, all in milliseconds.
func figure16Series(least, most int, published ...float64) scenario.PresetSeries {
	s := scenario.PresetSeries{
		Name: fmt.Sprintf("%d-%d", least, most), Trials: 1000, Panel: "More randomness in the election timeout",
		Options: map[string]string{
			"election-timeout": fmt.Sprintf("%dms..%dms", least, most),
			"heartbeat":        sim.FormatDuration(time.Duration(least) * time.Millisecond / 2),
		},
	}
	if least == most {
		s.Trials = 100
	}
	if least < 150 {
		s.Panel = "Shorter election timeouts"
	}
	for i, ms := range published {
		s.Published = append(s.Published, scenario.Quantile{
			Share: publishedPercents[i] * sim.Percent, Time: time.Duration(ms * float64(time.Millisecond)),
		})
	}
	return s
}

// unevenLogs leaves each follower's log one entry longer than the last one's, so that two of four cannot win.
// A follower that misses an entry rejects all later ones, and the leader, which no longer hears its followers,
// cannot mend that. Its heartbeats still reset all their timers at once.
func unevenLogs(x *scenario.Execution, leader sim.ID) error {
	s := x.Scenario()
	from := faults.Name(leader)
	var errs []error
	inject := func(f faults.Fault) {
		_, err := x.Inject(f)
		errs = append(errs, err)
	}
	inject(faults.Fault{Do: "one-way", From: faults.All, To: from})
	// Each write is kept from one more follower, and comes from a client of its own, from c2 on.
	lastWriter := min(s.Nodes-1, s.Workload.Clients)
	client := 1
	for follower := range (sim.FirstNodes(s.Nodes) &^ sim.SetOf(leader)).All() {
		client++
		if client > lastWriter {
			break
		}
		inject(faults.Fault{When: "receives Request", On: from, Do: "drop", From: from, To: faults.Name(follower), For: time.Microsecond})
		writer := sim.ClientID(client)
		errs = append(errs, x.Submit(workload.Op{Client: writer, To: leader, Do: "put", Key: "y", Value: writer.String()}))
		// A retry would be one more entry.
		inject(faults.Fault{Do: "one-way", From: faults.Name(writer), To: faults.All})
		x.Advance(x.Now() + 2*s.Network.MaxLatency() + s.Disk.Sync.Max)
	}
	return errors.Join(errs...)
}
