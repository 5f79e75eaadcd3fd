package workload

import (
	"fmt"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// An Op is one operation of a client, as a scenario lists it. What Do, Key, Value and Expect mean is up to the service.
type Op struct {
	Client sim.ID        `key:"client"`
	At     time.Duration `key:"at"` // it begins then, or as soon afterwards as its client is free
	To     sim.ID        `key:"to"` // the node to try first; by default, the last that answered
	Do     string        `key:"do"`
	Key    string        `key:"key"`
	Expect string        `key:"expect"`
	Value  string        `key:"value"`
}

// String returns the operation in words, without its client and time.
func (o Op) String() string {
	words := []string{o.Do}
	if o.Key != "" {
		words = append(words, o.Key)
	}
	if o.Expect != "" || o.Do == "cas" {
		words = append(words, fmt.Sprintf("%q to", o.Expect))
	}
	if o.Value != "" {
		words = append(words, fmt.Sprintf("%q", o.Value))
	}
	return strings.Join(words, " ")
}
