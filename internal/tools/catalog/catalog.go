// Package catalog lists the targets that simrun knows by name.
package catalog

import (
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// Targets are in the order of `simrun list`.
var Targets = []*scenario.Target{
	linked(*raft.Target),
	linked(*pbft.Target),
	standIn("etcd", 1, "go.etcd.io/raft/v3 as released, with membership change, snapshots, flow control and asynchronous storage"),
	standIn("hashicorp", 1, "github.com/hashicorp/raft v1.7.3, with its own goroutines and timers"),
	standIn("dbft", 4, "github.com/nspcc-dev/dbft v0.4.0, the PBFT variant of the Neo blockchain"),
	inFile("etcd-server", "etcdserver", "the etcd server as released, with its real sockets and files"),
	inFile("nats", "nats", "NATS JetStream as released, replicated, with its real sockets and files"),
}

// linked gives a target of the root module its source, by which it can be built beside others.
func linked(t scenario.Target) *scenario.Target {
	t.Source.Package = traceback.Module + "/targets/" + t.Name
	return &t
}

// standIn has what a listing says of a target of the second module. The target itself is built when it is needed.
func standIn(name string, leastNodes int, doc string) *scenario.Target {
	return &scenario.Target{
		Name: name, Doc: doc, Nodes: scenario.Sizes{Min: leastNodes},
		Source: scenario.Source{Package: traceback.Module + "/external/targets/" + name},
	}
}

// inFile is standIn for whole programs, whose target file is in a folder of the second module.
func inFile(name, folder, doc string) *scenario.Target {
	t := standIn(folder, 1, doc)
	t.Name, t.Source.File = name, "target.yaml"
	return t
}
