package main

import (
	"fmt"
	"strconv"
)

// adder is the replicated service. It answers commands such as "1 + 1", and counts them so that a request
// that executed twice would show.
type adder struct{ executed int }

func (a *adder) Apply(command []byte) []byte {
	a.executed++
	return a.Query(command)
}

func (a *adder) Query(command []byte) []byte {
	var x, y int32
	if _, err := fmt.Sscanf(string(command), "%d + %d", &x, &y); err != nil {
		return []byte("not a sum")
	}
	return strconv.AppendInt(nil, int64(x)+int64(y), 10)
}

func (a *adder) Snapshot() []byte { return []byte(strconv.Itoa(a.executed)) }

func (a *adder) Restore(snapshot []byte) (err error) {
	a.executed, err = strconv.Atoi(string(snapshot))
	return err
}
