package unruly

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/sim"
)

func sendInMapOrder(n *node) {
	for peer := range map[sim.ID]bool{2: true, 3: true} {
		n.tell(peer)
	}
}

var votes = map[int64]bool{11: true, 25: true, 37: true, 48: true}

func listInMapOrder(n *node) { n.tell(2, slices.Collect(maps.Keys(votes))...) }

func chooseByMapOrder(n *node) { n.tell(2, slices.Collect(maps.Keys(votes))[0]) }
