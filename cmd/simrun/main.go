// Command simrun tests consensus implementations in a deterministic simulator: those that come with it, and any Go package's.
package main

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/internal/tools/catalog"
)

func main() { cli.Main(catalog.Targets...) }
