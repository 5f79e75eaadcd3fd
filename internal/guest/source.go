// Package guest is the source of what runs inside a whole program: the simulated kernel, and the packages that it
// shares with the simulator. Package overlay adds them to the standard library, below time and os, so they
// import neither of those, nor anything that does.
package guest

import "embed"

// Source has the packages, each in its folder.
//
//go:embed frame/*.go tree/*.go linux/*.go
var Source embed.FS
