package scenario

// A Source is where a target comes from: a Go package that exports it, or a target file.
type Source struct {
	// Package is the import path.
	Package string `key:"package" json:"package,omitempty"`
	// Module is the folder of the module in which that path is looked up. It is empty for a target that comes with simrun,
	// and in a file that lies inside that module.
	Module string `key:"module" json:"module,omitempty"`
	// File is the path of a target file. In a scenario it may be relative to the scenario's folder.
	// For a target that comes with simrun, it is the name of a file in the folder of Package.
	File string `key:"file" json:"file,omitempty"`
}
