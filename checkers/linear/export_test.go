package linear

// ByZones decides a history by the zone test alone: Unknown where it does not apply.
func ByZones(m Model, history []Op) Result {
	return byRoute(history, func(part []int) Result { return new(zoneTest).check(m, history, part) })
}

// BySearch decides a history as if the zone test did not apply.
func BySearch(m Model, history []Op) Result {
	return byRoute(history, func(part []int) Result { return searchKeys(m, history, part, effortOf(0)) })
}

// ByPorcupine is BySearch with walks that give up at once.
func ByPorcupine(m Model, history []Op) Result {
	return byRoute(history, func(part []int) Result { return searchKeys(m, history, part, effort{budget: DefaultBudget}) })
}

func byRoute(history []Op, route func(part []int) Result) Result {
	var worst Result
	for _, part := range new(workspace).split(history) {
		if len(part) == 0 {
			continue
		}
		if result := route(part); result.Verdict != Pass && worst.Verdict != Fail {
			worst = result
		}
	}
	return worst
}
