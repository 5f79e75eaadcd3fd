//go:build linux && (amd64 || arm64)

package linux

import (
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
}

func (p place) entry() tree.Entry { return tree.Entry{Dir: p.dir.Number, Name: p.name} }

// isDots reports whether the path ends in no name of its own.
func (p place) isDots() bool { return p.name == "." || p.name == ".." }

// Whether a symbolic link at the end of a path is followed.
const (
	follow   = true
	noFollow = false
)

// locate resolves the folder's descriptor in one argument and the path in the next.
func (c call) locate(i int, followLast bool) (place, errno) {
	name, dir := c.string(i+1), cwd
	if fd := c.int(i); fd != atCWD && !path.IsAbs(name) {
		f, e := objectOf[*file](fd, syscall.ENOTDIR)
		if e != 0 {
			return place{}, e
		}
		dir = f.inode
	}
	return locate(dir, name, followLast, 0)
}

// find is locate for something that must exist.
func (c call) find(i int, followLast bool) (*tree.Inode, errno) {
	return existing(c.locate(i, followLast))
}

// findByName is find for a call that takes only a path, as its first argument.
func (c call) findByName() (*tree.Inode, errno) { return existing(locate(cwd, c.string(0), follow, 0)) }

func existing(p place, e errno) (*tree.Inode, errno) {
	if e == 0 && p.inode == nil {
		e = syscall.ENOENT
	}
	return p.inode, e
}

func locate(dir *tree.Inode, name string, followLast bool, symlinks int) (p place, e errno) {
	if name == "" {
		return p, syscall.ENOENT
	}
	if path.IsAbs(name) {
		dir = root
	}
	p = place{dir, ".", dir}
	wantsDir := strings.HasSuffix(name, "/")
	for rest := strings.Trim(name, "/"); rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		p, e = p.descend(element)
		isLink := e == 0 && p.inode != nil && p.inode.Mode&tree.TypeMask == tree.Symlink
		if isLink && (rest != "" || followLast || wantsDir) {
			symlinks++
			if symlinks > maxSymlinks {
				return p, syscall.ELOOP
			}
			p, e = locate(p.dir, p.inode.Target, follow, symlinks)
		}
		if e != 0 {
			return p, e
		}
	}
	if wantsDir && p.inode != nil && !p.inode.IsDir() {
		return p, syscall.ENOTDIR
	}
	return p, 0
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
		return place{dir, ".", dir}, 0
	case name == ".." && dir.Parent == nil:
		return place{dir, name, root}, 0
	case name == "..":
		return place{dir, name, dir.Parent}, 0
	}
	if next := dir.Entries[name]; isOnDisk(dir) || next == diskRoot || next == hosts || next == hostNameFile {
		awaitBoot()
	}
	return place{dir, name, dir.Entries[name]}, 0
}
