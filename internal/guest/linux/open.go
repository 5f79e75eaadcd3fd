//go:build linux && (amd64 || arm64)

package linux

import (
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

var _ = handle(map[uintptr]handler{syscall.SYS_OPENAT: sysOpenat})

const (
	openPathOnly  = 0x200000
	openTemporary = 0x400000
)

func sysOpenat(c call) (int, errno) {
	flags := c.int(2)
	if flags&openPathOnly != 0 {
		flags &= openPathOnly | syscall.O_DIRECTORY | syscall.O_NOFOLLOW
	}
	var n *tree.Inode
	p, e := c.locate(0)
	switch {
	case e != 0:
	case flags&openTemporary != 0:
		e = syscall.EOPNOTSUPP
	case flags&syscall.O_CREAT != 0:
		n, e = openOrCreate(p, flags, uint32(c.int(3)))
	default:
		n, e = openExisting(p, flags)
	}
	if e != 0 {
		return 0, e
	}
	if n.Mode&tree.TypeMask == syscall.S_IFCHR {
		return install(openDevice(n.Name), flags)
	}
	use(n, 1)
	f := &file{inode: n}
	fd, e := install(f, flags&^(syscall.O_CREAT|syscall.O_EXCL|syscall.O_TRUNC|syscall.O_CLOEXEC))
	if e == 0 {
		f.opening = descriptors[fd].opening
	}
	return fd, e
}

func openOrCreate(p place, flags int, mode uint32) (_ *tree.Inode, e errno) {
	var w walk
	for e == 0 && p.isSymlink() && !p.slash && flags&(syscall.O_EXCL|syscall.O_NOFOLLOW) == 0 {
		p, e = w.followOne(p)
	}
	switch {
	case e != 0:
		return nil, e
	case p.slash && !p.isDots():
		return nil, syscall.EISDIR
	case p.inode == nil || flags&syscall.O_EXCL != 0:
		return create(p, tree.Regular|mode&permissions&^umask, "")
	}
	return openExisting(p, flags)
}

func openExisting(p place, flags int) (*tree.Inode, errno) {
	n, e := p.find(flags&syscall.O_NOFOLLOW == 0)
	if e != 0 {
		return nil, e
	}
	return n, prepareToOpen(n, flags)
}

// prepareToOpen checks the flags for an inode that is not to be made, and truncates it if they say so.
func prepareToOpen(n *tree.Inode, flags int) errno {
	changes := flags&(syscall.O_ACCMODE|syscall.O_TRUNC) != 0
	switch {
	case flags&syscall.O_DIRECTORY != 0 && !n.IsDir():
		return syscall.ENOTDIR
	case flags&openPathOnly != 0:
		return 0
	case n.Mode&tree.TypeMask == tree.Symlink:
		return syscall.ELOOP
	case n.Mode&tree.TypeMask == syscall.S_IFSOCK:
		return syscall.ENXIO
	case n.Mode&tree.TypeMask == syscall.S_IFCHR:
		return 0
	case n.IsDir() && (changes || flags&syscall.O_CREAT != 0):
		return syscall.EISDIR
	case changes && !isOnDisk(n):
		return syscall.EROFS
	case flags&syscall.O_TRUNC != 0:
		return resize(n, 0)
	case n == diskRoot:
		awaitBoot()
	}
	return 0
}
