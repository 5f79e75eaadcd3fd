package tree

import "github.com/quorumsim/quorumsim/internal/guest/frame"

// An Op is a kind of change.
type Op uint8

// The changes, and the fields that each uses besides Inode and At.
const (
	Make   Op = iota + 1 // Mode, and Data as a link's target. It makes an inode with no name, or sets the mode and time of one
	Link                 // To
	Unlink               // From
	Rename               // From, To
	Write                // Offset, Data
	Resize               // Offset is the size
)

// A Change is one step that a file system takes at once.
type Change struct {
	Op       Op
	Inode    int64
	At       int64 // in Unix nanoseconds
	Mode     uint32
	From, To Entry
	Offset   int64
	Data     []byte
}

// An Entry is a name in a folder.
type Entry struct {
	Dir  int64
	Name string
}

// Apply makes a change. One to an inode that is forgotten does nothing.
func (t *Tree) Apply(c *Change) {
	n := t.inodes[c.Inode]
	switch {
	case c.Op == Make:
		t.make(c)
	case n == nil:
	case c.Op == Write:
		t.write(n, c.Offset, c.Data)
		n.Modified = c.At
	case c.Op == Resize:
		t.resize(n, c.Offset)
		n.Modified = c.At
	default:
		t.set(c.From, nil, c.At)
		t.set(c.To, n, c.At)
	}
}

func (t *Tree) make(c *Change) {
	n := t.inodes[c.Inode]
	if n == nil {
		n = &Inode{Number: c.Inode, Target: string(c.Data)}
		t.inodes[c.Inode] = n
		t.last = max(t.last, c.Inode)
	}
	n.Mode, n.Modified = c.Mode, c.At
	if n.IsDir() && n.Entries == nil {
		n.Entries = map[string]*Inode{}
	}
}

// set makes an entry stand for an inode, or for none. The zero Entry is in no folder.
func (t *Tree) set(e Entry, n *Inode, at int64) {
	dir := t.inodes[e.Dir]
	if dir == nil {
		return
	}
	dir.Modified = at
	if old := dir.Entries[e.Name]; old != nil {
		old.Links--
		delete(dir.Entries, e.Name)
	}
	if n != nil {
		n.Links++
		n.Parent, n.Name = dir, e.Name
		dir.Entries[e.Name] = n
	}
}

// Changes yields what makes this tree from a new one, nameless inodes included.
func (t *Tree) Changes(yield func(*Change) bool) {
	var inodes []*Inode
	for _, number := range t.Numbers() {
		inodes = append(inodes, t.inodes[number])
	}
	for _, n := range inodes {
		if !yield(&Change{Op: Make, Inode: n.Number, At: n.Modified, Mode: n.Mode, Data: []byte(n.Target)}) {
			return
		}
	}
	for _, n := range inodes {
		if !n.contents(yield) {
			return
		}
	}
}

func (n *Inode) contents(yield func(*Change) bool) bool {
	for _, name := range n.Names() {
		if !yield(&Change{Op: Link, Inode: n.Entries[name].Number, At: n.Modified, To: Entry{n.Number, name}}) {
			return false
		}
	}
	for offset, data := range n.Extents {
		if !yield(&Change{Op: Write, Inode: n.Number, At: n.Modified, Offset: offset, Data: data}) {
			return false
		}
	}
	return n.Size == 0 || yield(&Change{Op: Resize, Inode: n.Number, At: n.Modified, Offset: n.Size})
}

// Frame returns the change as it travels.
func (c *Change) Frame() frame.Frame {
	f := frame.Frame{Kind: frame.Change, ID: c.Inode, A: int64(c.Op)<<32 | int64(c.Mode), B: c.At, C: c.Offset, Data: c.Data}
	if c.Op.IsOfNames() {
		f.C, f.Name = c.From.Dir, c.From.Name
		f.D, f.Data = c.To.Dir, []byte(c.To.Name)
	}
	return f
}

// ChangeOf is the inverse of [Change.Frame].
func ChangeOf(f *frame.Frame) Change {
	c := Change{Op: Op(f.A >> 32), Inode: f.ID, At: f.B, Mode: uint32(f.A)}
	if c.Op.IsOfNames() {
		c.From, c.To = Entry{f.C, f.Name}, Entry{f.D, string(f.Data)}
	} else {
		c.Offset, c.Data = f.C, f.Data
	}
	return c
}

// IsOfNames reports whether the op changes folders, and not a file.
func (op Op) IsOfNames() bool { return op == Link || op == Unlink || op == Rename }
