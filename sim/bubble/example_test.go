package bubble_test

import (
	"fmt"
	"sync"
	"time"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/sim/bubble"
	"github.com/quorumsim/quorumsim/workload"
)

// startServer starts a node of a store that n1 keeps on its disk. The others call n1.
func startServer(env *sim.Env, machine workload.Machine) sim.Node {
	var (
		mu      sync.Mutex
		host    *bubble.Host
		log     = sim.OpenLog[*workload.Request](env, "log")
		results = map[*workload.Request][]byte{}
	)
	for _, request := range log.Records() {
		results[request] = machine.Apply(request.Command)
	}
	execute := func(request *workload.Request) (any, error) {
		mu.Lock()
		defer mu.Unlock()
		if _, retried := results[request]; !retried {
			log.Append(request)
			if err := host.Sync(); err != nil { // blocks only this goroutine
				env.Halt(err)
			}
			results[request] = machine.Apply(request.Command)
		}
		return results[request], nil
	}
	if env.ID() != 1 {
		execute = func(request *workload.Request) (any, error) { return host.Call(1, request, time.Second) }
	}
	host = bubble.New(env, func(from sim.ID, message any) any {
		request := message.(*workload.Request)
		result, err := execute(request)
		if err == nil && from.IsClient() {
			workload.Answer(env, from, request.Seq, result.([]byte))
		}
		return result
	})
	return host
}

var target = &scenario.Target{
	Name: "server", Unavailable: bubble.Check(), Messages: bubble.Messages(sim.Messages{}),
	Setup: func(c *scenario.Config) (scenario.System, error) {
		return scenario.System{
			Start:   func(env *sim.Env) sim.Node { return startServer(env, c.Service.New()) },
			Timeout: time.Second,
		}, nil
	},
}

// Under `simrun go test` the run passes. Under `go test` it is refused.
func Example() {
	result, err := scenario.Run(target, scenario.New(target), scenario.Probes{})
	if bubble.Check() == nil {
		fmt.Println(err == nil && result.Verdict == scenario.Pass && len(result.History) > 0)
	} else {
		fmt.Println(err != nil)
	}
	// Output: true
}
