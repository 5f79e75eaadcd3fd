// Package tree is a file system in memory, and the changes that can be made to one.
//
// A program's kernel applies each [Change] to the tree that the program sees, and tells the simulator,
// which applies it to the durable tree when it has been synced.
package tree

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Bits of a mode, as on Linux.
const (
	TypeMask  = 0o170000
	Directory = 0o040000
	Regular   = 0o100000
	Symlink   = 0o120000
)

// Root is the number of the folder that a tree begins with.
const Root = 1

// A Tree is some inodes. Those that have no name stay until they are forgotten.
type Tree struct {
	inodes map[int64]*Inode
	last   int64 // the highest number so far
	pages  int
}

// An Inode is a file, a folder or a symbolic link.
type Inode struct {
	Number   int64
	Mode     uint32
	Size     int64
	Modified int64 // in Unix nanoseconds
	Links    int
	Target   string            // of a link
	Entries  map[string]*Inode // of a folder

	// Where it was last linked.
	Parent *Inode
	Name   string

	pages map[int64]*page
}

// New returns a tree of one empty folder.
func New() *Tree {
	t := &Tree{inodes: map[int64]*Inode{}}
	t.Apply(&Change{Op: Make, Inode: Root, Mode: Directory | 0o755})
	t.inodes[Root].Links = 1
	return t
}

// Inode returns the inode of a number, or nil.
func (t *Tree) Inode(number int64) *Inode { return t.inodes[number] }

// Numbers returns those of all inodes, in order.
func (t *Tree) Numbers() []int64 { return slices.Sorted(maps.Keys(t.inodes)) }

// Next returns a number that no inode has had.
func (t *Tree) Next() int64 { return t.last + 1 }

// Used returns the bytes that the files take. A hole takes none.
func (t *Tree) Used() int64 { return int64(t.pages) * PageSize }

// Forget removes an inode that has no name.
func (t *Tree) Forget(number int64) {
	if n := t.inodes[number]; n != nil {
		t.pages -= len(n.pages)
		delete(t.inodes, number)
	}
}

// IsDir reports whether the inode is a folder.
func (n *Inode) IsDir() bool { return n.Mode&TypeMask == Directory }

// Names returns a folder's entries, sorted.
func (n *Inode) Names() []string { return slices.Sorted(maps.Keys(n.Entries)) }

// Path returns the inode's latest name, from the root, which is ".".
func (n *Inode) Path() string {
	if n.Parent == nil {
		return "."
	}
	return path.Join(n.Parent.Path(), n.Name)
}

// Walk yields the inode and all below it: a folder before its entries, and those by name.
func (n *Inode) Walk(yield func(*Inode) bool) { n.walk(yield) }

func (n *Inode) walk(yield func(*Inode) bool) bool {
	if !yield(n) {
		return false
	}
	for _, name := range n.Names() {
		if !n.Entries[name].walk(yield) {
			return false
		}
	}
	return true
}

// Matches reports whether a pattern of [path.Match] fits a path, or a folder above it. One without a slash
// may fit any element of the path. The empty pattern fits all.
func Matches(pattern, name string) bool {
	if pattern == "" {
		return true
	}
	anywhere := !strings.Contains(pattern, "/")
	for pattern = path.Clean(pattern); ; name = path.Dir(name) {
		candidate := name
		if anywhere {
			candidate = path.Base(name)
		}
		fits, _ := path.Match(pattern, candidate) // A pattern is checked when it is read.
		if fits || name == "." {
			return fits
		}
	}
}
