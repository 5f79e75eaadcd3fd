package scenario

// A Source is the Go package that exports a target.
type Source struct {
	// Package is its import path.
	Package string `key:"package" json:"package"`
	// Module is the folder of the module in which that path is looked up. It is empty for a target that comes with simrun,
	// and in a file that lies inside that module.
	Module string `key:"module" json:"module,omitempty"`
}
