//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// What a program sees: its disk as /node, and around that a few files that cannot be changed.

const (
	home        = "/node"
	atCWD       = -100
	maxSymlinks = 40
	maxName     = 255
)

var (
	disk     = tree.New()
	diskRoot = disk.Inode(tree.Root)
	cwd      = diskRoot

	hosts        = fixedFile("")
	hostNameFile = fixedFile("")
	root         = fixedFolder(map[string]*tree.Inode{
		"dev": fixedFolder(map[string]*tree.Inode{
			"null": device(), "zero": device(), "random": device(), "urandom": device(), "stdout": device(), "stderr": device(),
		}),
		"etc": fixedFolder(map[string]*tree.Inode{
			"hosts": hosts, "hostname": hostNameFile, "nsswitch.conf": fixedFile("hosts: files\n"),
		}),
		"proc": fixedFolder(map[string]*tree.Inode{
			"self": fixedFolder(map[string]*tree.Inode{"exe": {Mode: tree.Symlink | 0o777, Target: "/bin/program"}}),
		}),
	})
)

func init() { root.Entries[home[1:]] = diskRoot }

func fixedFile(text string) *tree.Inode {
	return &tree.Inode{Mode: tree.Regular | 0o444, Target: text, Size: int64(len(text))}
}

func device() *tree.Inode { return &tree.Inode{Mode: syscall.S_IFCHR | 0o666} }

func fixedFolder(entries map[string]*tree.Inode) *tree.Inode {
	folder := &tree.Inode{Mode: tree.Directory | 0o555, Entries: entries, Links: 1}
	for name, n := range entries {
		n.Parent, n.Name, n.Links = folder, name, 1
	}
	return folder
}

func writeHosts(nodes int) {
	line := func(ip frame.IP, name string) string {
		digits := func(shift int) string { return strconv.Itoa(int(byte(ip >> shift))) }
		return digits(24) + "." + digits(16) + "." + digits(8) + "." + digits(0) + " " + name + "\n"
	}
	text := line(frame.Loopback, "localhost")
	for k := 1; k <= nodes; k++ {
		text += line(frame.Network+frame.IP(k), "n"+strconv.Itoa(k))
	}
	if ownIP.Host() > nodes {
		text += line(ownIP, hostName)
	}
	hosts.Target, hosts.Size = text, int64(len(text))
	hostNameFile.Target, hostNameFile.Size = hostName+"\n", int64(len(hostName)+1)
}

func isOnDisk(n *tree.Inode) bool { return n.Number != 0 }

func absolutePath(n *tree.Inode) string {
	if isOnDisk(n) {
		return path.Join(home, n.Path())
	}
	return path.Join("/", n.Path())
}

// A place is what a path names: an entry of a folder, and the inode there or nil.
type place struct {
	dir   *tree.Inode
	name  string
	inode *tree.Inode
	slash bool // the path ends in one, and so must name a folder
}

func (p place) entry() tree.Entry { return tree.Entry{Dir: p.dir.Number, Name: p.name} }

// isDots reports whether the path ends in no name of its own.
func (p place) isDots() bool { return p.name == "." || p.name == ".." }

func (p place) isSymlink() bool { return p.inode != nil && p.inode.Mode&tree.TypeMask == tree.Symlink }

// Whether a symbolic link at the end of a path is followed.
const (
	follow   = true
	noFollow = false
)

// locate resolves the folder's descriptor in one argument and the path in the next. It follows no link at the end.
func (c call) locate(i int) (place, errno) {
	name, dir := c.string(i+1), cwd
	if fd := c.int(i); fd != atCWD && !path.IsAbs(name) {
		f, e := objectOf[*file](fd, syscall.ENOTDIR)
		if e != 0 {
			return place{}, e
		}
		dir = f.inode
	}
	return new(walk).locate(dir, name)
}

// find is locate for the first two arguments, which name something that must exist.
func (c call) find(followLast bool) (*tree.Inode, errno) {
	p, e := c.locate(0)
	if e != 0 {
		return nil, e
	}
	return p.find(followLast)
}

// findByName is find for a path from the present folder.
func findByName(name string) (*tree.Inode, errno) {
	p, e := new(walk).locate(cwd, name)
	if e != 0 {
		return nil, e
	}
	return p.find(follow)
}

func (p place) find(followLast bool) (n *tree.Inode, e errno) {
	if followLast || p.slash {
		p, e = new(walk).followAll(p)
	}
	switch {
	case e != 0:
		return nil, e
	case p.inode == nil:
		return nil, syscall.ENOENT
	case p.slash && !p.inode.IsDir():
		return nil, syscall.ENOTDIR
	}
	return p.inode, 0
}

// A walk counts the symbolic links on its way.
type walk struct{ symlinks int }

func (w *walk) locate(dir *tree.Inode, name string) (p place, e errno) {
	if name == "" {
		return p, syscall.ENOENT
	}
	if path.IsAbs(name) {
		dir = root
	}
	p = place{dir: dir, name: ".", inode: dir}
	for rest := strings.Trim(name, "/"); rest != "" && e == 0; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		p, e = w.followAll(p)
		if e == 0 {
			p, e = p.descend(element)
		}
	}
	p.slash = strings.HasSuffix(name, "/")
	return p, e
}

func (w *walk) followAll(p place) (_ place, e errno) {
	for e == 0 && p.isSymlink() {
		p, e = w.followOne(p)
	}
	return p, e
}

func (w *walk) followOne(link place) (place, errno) {
	w.symlinks++
	if w.symlinks > maxSymlinks {
		return link, syscall.ELOOP
	}
	p, e := w.locate(link.dir, link.inode.Target)
	p.slash = p.slash || link.slash
	return p, e
}

// descend goes from a place to one of its entries.
func (p place) descend(name string) (place, errno) {
	dir := p.inode
	switch {
	case dir == nil:
		return p, syscall.ENOENT
	case !dir.IsDir():
		return p, syscall.ENOTDIR
	case len(name) > maxName:
		return p, syscall.ENAMETOOLONG
	case name == "" || name == ".":
		return place{dir: dir, name: ".", inode: dir}, 0
	case name == "..":
		return place{dir: dir, name: name, inode: cmp.Or(dir.Parent, root)}, 0
	}
	if next := dir.Entries[name]; isOnDisk(dir) || next == diskRoot || next == hosts || next == hostNameFile {
		awaitBoot()
	}
	return place{dir: dir, name: name, inode: dir.Entries[name]}, 0
}
