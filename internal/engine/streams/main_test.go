package streams_test

import (
	"flag"
	"testing"
)

// TestMain makes rapid try the same cases each time, unless -rapid.seed asks for others.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
