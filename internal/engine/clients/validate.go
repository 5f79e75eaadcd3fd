package clients

import (
	"fmt"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Limits on a workload.
const (
	MaxOperations = 10_000_000
	MaxTimeout    = time.Hour
	maxKeys       = 10_000
)

// ValidateConfig reports what is wrong with a workload, apart from its List.
func ValidateConfig(c *workload.Config) error {
	switch {
	case c.Clients < 1 || c.Clients > sim.MaxClients:
		return fmt.Errorf("a workload has 1 to %d clients, not %d", sim.MaxClients, c.Clients)
	case max(c.Operations, len(c.List)) > MaxOperations:
		return fmt.Errorf("a workload has at most %d operations", MaxOperations)
	case c.Keys < 1 || c.Keys > maxKeys:
		return fmt.Errorf("a workload has 1 to %d keys, not %d", maxKeys, c.Keys)
	case c.Timeout < 0 || c.Timeout > MaxTimeout:
		return fmt.Errorf("a client's timeout is at most an hour, and cannot be %s", sim.FormatDuration(c.Timeout))
	case min(c.Reads, c.Roam) < 0 || max(c.Reads, c.Roam) > sim.Always:
		return fmt.Errorf("reads (%s) and roam (%s) must be between 0%% and 100%%", c.Reads, c.Roam)
	}
	return nil
}

// ValidateOp reports what is wrong with a listed operation, in a cluster of so many nodes and clients.
func ValidateOp(op *workload.Op, service *workload.Service, nodes, clients int) error {
	switch {
	case !op.Client.IsClient() || op.Client.Client() > clients:
		return fmt.Errorf("the operation's client is %s, but the clients are c1 to c%d", op.Client, clients)
	case int(op.To) > nodes:
		return fmt.Errorf("the operation goes to %s, but the nodes are n1 to n%d", op.To, nodes)
	case op.At > sim.MaxTime:
		return fmt.Errorf("the operation cannot begin at %s", sim.FormatDuration(op.At))
	}
	_, _, err := service.Encode(nil, op)
	return err
}

// Respell puts an operation's Do in lower case, if the service knows it only so.
func Respell(op *workload.Op, service *workload.Service) {
	lowered := *op
	lowered.Do = strings.ToLower(op.Do)
	if lowered.Do == op.Do || knows(service, op) {
		return
	}
	// If it is refused only for its arguments, the error should be about those and not about its name.
	if knows(service, &lowered) || knows(service, &workload.Op{Do: lowered.Do}) {
		*op = lowered
	}
}

func knows(service *workload.Service, op *workload.Op) bool {
	if service.Encode == nil {
		return false
	}
	_, _, err := service.Encode(nil, op)
	return err == nil
}
