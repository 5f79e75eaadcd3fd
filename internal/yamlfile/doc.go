// Package yamlfile reads the YAML that people write, scenarios and target files, into structs.
//
// Unlike the library's own decoder, it takes keys in any letter case, suggests the nearest for an unknown one, and
// remembers the line of each, so that a mistake which is found much later can still be placed.
//
// A field's tag is key:"NAME" or key:"NAME,FLAG". A list may be written as its one item. The flags are:
//
//	list      the list may not
//	exact     the keys of the map keep their letter case
//	short     a value that is written in place of the whole struct goes into this field
//	explicit  see zero.go
package yamlfile
