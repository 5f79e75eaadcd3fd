package clients

import (
	"errors"
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/workload"
)

// CheckOf returns the check that holds for a service. Its Judge is nil if the service has none.
func CheckOf(service *workload.Service) workload.Check {
	if service.Model != nil {
		return workload.Linearizable(*service.Model)
	}
	return service.Check
}

// ValidateCheck reports what is wrong with a service's Check, if it has one.
func ValidateCheck(service *workload.Service) error {
	check := &service.Check
	// Stories and the shrinker know the other built-in checks by their names, and would take this for one of them.
	taken := func(builtIn checkers.Check) bool { return builtIn.Name == check.Name }
	switch {
	case (check.Name == "") != (check.Judge == nil):
		return errors.New("its Check needs Name and Judge")
	case check.Name != checkers.Linearizability && slices.ContainsFunc(checkers.Checks, taken):
		return fmt.Errorf("the check %q is built in; give its Check another name", check.Name)
	}
	return nil
}

// Judge applies a service's check to a history. It returns the violation, or why the verdict is unknown, or neither.
// A panic in the check reaches the caller.
func Judge(service *workload.Service, history []*workload.Call) (violation *checkers.Violation, unknown string) {
	check := CheckOf(service)
	if check.Judge == nil {
		return nil, fmt.Sprintf("the service %s has no Check or Model to judge its history", service.Name)
	}
	err := check.Judge(slices.Clone(history)) // A check may well sort or filter what it is given.
	if err == nil {
		return nil, ""
	}
	reason := err.Error()
	if reason == "" {
		reason = fmt.Sprintf("the check %s gives no reason", check.Name)
	}
	if _, undecided := errors.AsType[*workload.Undecided](err); undecided {
		return nil, reason
	}
	violation = &checkers.Violation{Check: check.Name, Message: reason, OfHistory: true}
	if anomaly, ok := errors.AsType[*workload.Anomaly](err); ok {
		violation.Operations = placesOf(anomaly.Blamed, history)
	}
	return violation, ""
}

// placesOf returns where some calls are in a history, in its order. It knows them by their stamps, so a copy will do.
func placesOf(calls, history []*workload.Call) (places []int) {
	stamps := map[int64]bool{}
	for _, c := range calls {
		if c != nil {
			stamps[c.CallStamp] = true
		}
	}
	for place, c := range history {
		if stamps[c.CallStamp] {
			places = append(places, place)
		}
	}
	return places
}
