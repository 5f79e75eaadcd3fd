package main

import (
	"runtime"
	"testing"

	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/targetfile"
)

func TestTargetFiles(t *testing.T) {
	if err := targetfile.CheckPlatform(runtime.GOOS, runtime.GOARCH); err != nil {
		t.Skip(err)
	}
	suite.Scripts(t, "testdata/programs", nil)
}
