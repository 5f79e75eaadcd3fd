package sim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A diarist writes two records a moment after its first start, and syncs only the first.
type diarist struct {
	env  *sim.Env
	disk *sim.Log[string]
}

func (d *diarist) Receive(sim.ID, any) {}

func (d *diarist) Timer(int) {
	d.disk.Append("synced")
	d.env.Check(d.env.Sync())
	d.disk.Append("not synced")
}

// Only the disk outlives a crash, and of that only what was synced.
func Example() {
	start := func(env *sim.Env) sim.Node {
		d := &diarist{env, sim.OpenLog[string](env, "diary")}
		fmt.Println(env.Now(), d.disk.Records())
		env.SetTimer(0, time.Millisecond)
		return d
	}
	target := &scenario.Target{Name: "diarist", Setup: func(*scenario.Config) (scenario.System, error) {
		return scenario.System{Start: start, Timeout: time.Second}, nil
	}}
	s := scenario.New(target)
	s.Nodes, s.Faults = 1, []faults.Fault{{At: time.Second, Do: "crash", Node: "n1", For: time.Second}}
	if _, err := scenario.Run(target, s, scenario.Probes{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0s []
	// 2s [synced]
}
