package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAStructuredLogLineBeginsWithItsMessage(t *testing.T) {
	for line, want := range map[string]string{
		`{"ts":1,"path":"db","error":"no space","level":"fatal","msg":"cannot open"}`: `fatal: cannot open: no space path="db"`,
		`{"count":3}`:    `{"count":3}`,
		`cannot open db`: `cannot open db`,
		`null`:           `null`,
	} {
		assert.Equal(t, want, LogLine(line))
	}
}
