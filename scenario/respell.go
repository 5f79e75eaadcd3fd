package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// What a person may type loosely or leave to be understood. Names that are wrong stay, for Validate to report.

// respell gives every name in a scenario its declared letter case.
func (t *Target) respell(s *Scenario) {
	s.Target = t.Name
	s.Network.Distribution = text.Spelling(s.Network.Distribution, network.Distributions)
	s.Byzantine = faults.Who(strings.ToLower(string(s.Byzantine)))
	if s.Byzantine == "none" {
		s.Byzantine = ""
	}
	t.respellOptions(s.Options)
	for i, name := range s.Pinned {
		s.Pinned[i] = text.Spelling(name, t.pinnable())
	}
	s.Workload.Service = text.Spelling(s.Workload.Service, t.serviceNames())
	if service := t.Service(s.Workload.Service); service != nil {
		for i := range s.Workload.List {
			clients.Respell(&s.Workload.List[i], service)
		}
	}
	vocabulary := t.vocabulary(s)
	vocabulary.Messages, vocabulary.Marks = t.Names()
	for i := range s.Faults {
		vocabulary.Respell(&s.Faults[i])
	}
}

func (t *Target) respellOptions(options map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		o, err := t.Option(name)
		if err != nil {
			continue
		}
		value := options[name]
		if usual, err := o.Parse(value); err == nil {
			value = usual
		}
		delete(options, name)
		options[o.Name] = value
	}
}

// assignClients gives c1 the listed operations that name no client. Unless the file says how many clients there are,
// there are as many as its list needs.
func assignClients(w *workload.Config, countGiven bool) {
	highest := 0
	for i := range w.List {
		op := &w.List[i]
		op.Client = cmp.Or(op.Client, sim.ClientID(1))
		highest = max(highest, op.Client.Client(), 1)
	}
	if !countGiven && highest > 0 {
		w.Clients = highest
	}
}
