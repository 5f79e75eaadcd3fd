package dump_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/internal/base/dump"
)

type header struct{ term int }

type message struct {
	header
	Body  []byte
	Next  *message
	Votes map[string]any
	cache int
}

func TestAppend(t *testing.T) {
	loop := &message{header: header{3}, Body: []byte("hi"), Votes: map[string]any{"b": 1.5, "a": true, "c": nil}, cache: 9}
	loop.Next = loop
	for want, value := range map[string]any{
		`{header:{term:3} Body:"hi" Next:... Votes:map["a":true "b":1.5 "c":_]}`: loop,

		`{wall:5 ext:62135596800 loc:_}`: time.Unix(0, 5),
		`[[1 2] [3 4]]`:                  [][2]uint16{{1, 2}, {3, 4}},
		`[_ _]`:                          []any{func() {}, make(chan int)},
	} {
		assert.Equal(t, want, string(dump.Append(nil, value)))
	}
}
