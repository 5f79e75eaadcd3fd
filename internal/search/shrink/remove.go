package shrink

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// The passes that take things out.

// dropLateFaults removes the faults that would begin only after the run has failed.
func (k *shrinker) dropLateFaults() {
	late := func(f faults.Fault) bool { return f.At > k.result.Simulated }
	if slices.ContainsFunc(k.best.Faults, late) {
		k.tryUnder(1, func(s *scenario.Scenario) { s.Faults = slices.DeleteFunc(s.Faults, late) })
	}
}

// dropWhatCannotMatter takes out, in a run or two, all that comes after the harm is done, and the faults that changed nothing.
func (k *shrinker) dropWhatCannotMatter() {
	if harm := failureTime(k.result); harm < k.result.Calm {
		k.tryUnder(1, func(s *scenario.Scenario) { keepStretch(s, 0, harm+time.Microsecond) })
	}
	needed := make([]bool, len(k.best.Faults)+1)
	for i := range slices.Backward(k.best.Faults) {
		idle := slices.ContainsFunc(k.result.Idle, func(idle faults.Idle) bool { return idle.Index == i })
		needed[i] = !idle || needed[i+1] && k.best.Faults[i+1].Then
	}
	k.tryUnder(1, func(s *scenario.Scenario) {
		place := -1
		s.Faults = slices.DeleteFunc(s.Faults, func(faults.Fault) bool {
			place++
			return !needed[place]
		})
	})
}

func (k *shrinker) dropFaults() {
	dropLines(k, func(s *scenario.Scenario) *[]faults.Fault { return &s.Faults })
}

func (k *shrinker) dropOperations() {
	dropLines(k, func(s *scenario.Scenario) *[]workload.Op { return &s.Workload.List })
}

// dropLines tries removing all of a list, then each half, each quarter and so on, always from the end.
func dropLines[T any](k *shrinker, list func(*scenario.Scenario) *[]T) {
	length := func() int { return len(*list(k.best)) }
	for size := length(); size > 0; size /= 2 {
		seeds := k.seeds
		if size > 1 {
			seeds = dividedUp(seeds, severalLinesDivisor)
		}
		for to := length(); to > 0; to = min(to-size, length()) {
			from := max(to-size, 0)
			k.tryUnder(seeds, func(s *scenario.Scenario) { *list(s) = slices.Delete(*list(s), from, to) })
		}
	}
}

// chances are the fields that say what the network does to any message by chance.
var chances = []func(*scenario.Scenario) *sim.Ratio{
	func(s *scenario.Scenario) *sim.Ratio { return &s.Network.Duplicate },
	func(s *scenario.Scenario) *sim.Ratio { return &s.Network.Delay },
	func(s *scenario.Scenario) *sim.Ratio { return &s.Network.Loss },
}

func hasChances(s *scenario.Scenario) bool {
	return s.Network.Duplicate+s.Network.Delay+s.Network.Loss > 0
}

func (k *shrinker) dropChances() {
	for _, chance := range chances {
		trySetting(k, chance, 0)
	}
}

func (k *shrinker) halveChances() {
	for _, chance := range chances {
		if now := *chance(k.best); now > lowestHalvedChance {
			trySetting(k, chance, now/2)
		}
	}
}

func (k *shrinker) resetOptions() {
	for _, o := range k.target.Options {
		value, isSet := k.best.Options[o.Name]
		if !isSet {
			continue
		}
		if value == o.Default && !k.best.Pins(o.Name) {
			delete(k.best.Options, o.Name) // The run is the same without it.
		} else {
			k.try(func(s *scenario.Scenario) { delete(s.Options, o.Name) })
		}
	}
}

// thinWorkload makes a workload that is still drawn draw less.
func (k *shrinker) thinWorkload() {
	if k.best.Workload.List != nil {
		return
	}
	trySetting(k, func(s *scenario.Scenario) *int { return &s.Workload.Keys }, 1)
	trySetting(k, func(s *scenario.Scenario) *int { return &s.Workload.Outstanding }, 0)
	if last := k.best.Workload.Clients; last > 1 {
		k.try(func(s *scenario.Scenario) { removeClient(s, sim.ClientID(last)) })
	}
	if think := k.best.Workload.Think; think.Max > 0 && think.Max < k.result.Calm/2 {
		k.try(func(s *scenario.Scenario) { s.Workload.Think.Max *= 2 })
	}
}

func (k *shrinker) dropClients() {
	for client := k.best.Workload.Clients; client > 0 && k.best.Workload.Clients > 1; client-- {
		k.try(func(s *scenario.Scenario) { removeClient(s, sim.ClientID(client)) })
	}
}

// dropNodes tries making each node honest, and then doing without it.
func (k *shrinker) dropNodes() {
	for id := sim.ID(k.best.Nodes + k.best.Spares); id > 0; id-- {
		if k.best.Byzantine.Named().Has(id) {
			k.try(func(s *scenario.Scenario) { s.Byzantine = renaming{gone: id}.who(s.Byzantine) })
		}
		isSpare := int(id) > k.best.Nodes
		size := k.smallerSize()
		if isSpare {
			size = k.best.Nodes
		}
		if size == 0 || int(id) > k.best.Nodes+k.best.Spares {
			continue
		}
		k.tryUnder(dividedUp(k.seeds, nodeDivisor), func(s *scenario.Scenario) {
			removeNode(s, id)
			for s.Nodes > size {
				removeNode(s, sim.ID(s.Nodes))
			}
		})
	}
}

// smallerSize returns the next size to try, or zero. A whole program's arguments may fit only the sizes that its target lists.
func (k *shrinker) smallerSize() int {
	sizes := k.target.Nodes.OrDefault()
	for size := k.best.Nodes - 1; size >= sizes.Min; size-- {
		if !k.target.Processes || slices.Contains(sizes.Draw, size) {
			return size
		}
	}
	return 0
}
