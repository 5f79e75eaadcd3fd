//go:build linux && (amd64 || arm64)

package linux

import (
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// The calls that open, make, move and remove names.

var _ = handle(map[uintptr]handler{
	syscall.SYS_OPENAT:     sysOpenat,
	syscall.SYS_MKDIRAT:    sysMkdirat,
	syscall.SYS_SYMLINKAT:  sysSymlinkat,
	syscall.SYS_LINKAT:     sysLinkat,
	syscall.SYS_UNLINKAT:   sysUnlinkat,
	syscall.SYS_RENAMEAT:   func(c call) (int, errno) { return 0, rename(c, 0) },
	sysRenameat2:           func(c call) (int, errno) { return 0, rename(c, c.int(4)) },
	syscall.SYS_READLINKAT: sysReadlinkat,
	syscall.SYS_GETCWD:     sysGetcwd,
	syscall.SYS_CHDIR:      func(c call) (int, errno) { return 0, changeFolder(c.findByName()) },
	syscall.SYS_FCHDIR:     func(c call) (int, errno) { return 0, changeFolder(inodeOf(c.int(0))) },
	syscall.SYS_UMASK:      sysUmask,
})

const (
	atNoFollow      = 0x100
	atRemoveDir     = 0x200
	atFollow        = 0x400
	atEmptyPath     = 0x1000
	renameNoReplace = 1
	openTemporary   = 0x400000
	permissions     = 0o7777
)

var umask uint32 = 0o022

func sysUmask(c call) (int, errno) {
	old := umask
	umask = uint32(c.int(0)) & 0o777
	return int(old), 0
}

func sysOpenat(c call) (int, errno) {
	flags := c.int(2)
	exclusive := flags&(syscall.O_CREAT|syscall.O_EXCL) == syscall.O_CREAT|syscall.O_EXCL
	p, e := c.locate(0, flags&syscall.O_NOFOLLOW == 0 && !exclusive)
	n := p.inode
	switch {
	case e != 0:
	case flags&openTemporary != 0:
		e = syscall.EOPNOTSUPP
	case exclusive || n == nil && flags&syscall.O_CREAT != 0:
		n, e = create(p, tree.Regular|uint32(c.int(3))&permissions&^umask, "")
	default:
		e = prepareToOpen(n, flags)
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

// prepareToOpen checks the flags for an inode that is not to be made, and truncates it if they say so.
func prepareToOpen(n *tree.Inode, flags int) errno {
	changes := flags&(syscall.O_ACCMODE|syscall.O_TRUNC) != 0
	switch {
	case n == nil:
		return syscall.ENOENT
	case flags&syscall.O_DIRECTORY != 0 && !n.IsDir():
		return syscall.ENOTDIR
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

// canAdd returns what keeps a place from getting an inode.
func canAdd(p place) errno {
	if p.inode != nil {
		return syscall.EEXIST
	}
	return canChange(p, true)
}

func canChange(p place, needsSpace bool) errno {
	switch {
	case !isOnDisk(p.dir):
		return syscall.EROFS
	case p.dir.Links == 0:
		return syscall.ENOENT
	}
	return injectedError(p.dir, p.name, needsSpace)
}

func create(p place, mode uint32, target string) (*tree.Inode, errno) {
	if e := canAdd(p); e != 0 {
		return nil, e
	}
	number := disk.Next()
	change(tree.Change{Op: tree.Make, Inode: number, Mode: mode, Data: []byte(target)})
	change(tree.Change{Op: tree.Link, Inode: number, To: p.entry()})
	return disk.Inode(number), 0
}

func sysMkdirat(c call) (int, errno) {
	p, e := c.locate(0, noFollow)
	if e == 0 {
		_, e = create(p, tree.Directory|uint32(c.int(2))&permissions&^umask, "")
	}
	return 0, e
}

func sysSymlinkat(c call) (int, errno) {
	p, e := c.locate(1, noFollow)
	if e == 0 {
		_, e = create(p, tree.Symlink|0o777, c.string(0))
	}
	return 0, e
}

func sysLinkat(c call) (int, errno) {
	n, e := c.find(0, c.int(4)&atFollow != 0)
	if e != 0 {
		return 0, e
	}
	to, e := c.locate(2, noFollow)
	if e == 0 {
		e = canAdd(to)
	}
	switch {
	case e != 0:
		return 0, e
	case n.IsDir():
		return 0, syscall.EPERM
	case !isOnDisk(n):
		return 0, syscall.EXDEV
	}
	change(tree.Change{Op: tree.Link, Inode: n.Number, To: to.entry()})
	return 0, 0
}

func sysUnlinkat(c call) (int, errno) {
	beOvertaken()
	p, e := c.locate(0, noFollow)
	n, e := existing(p, e)
	if e == 0 {
		e = canRemove(p, c.int(2)&atRemoveDir != 0)
	}
	if e == 0 {
		e = canChange(p, false)
	}
	if e != 0 {
		return 0, e
	}
	change(tree.Change{Op: tree.Unlink, Inode: n.Number, From: p.entry()})
	use(n, 0)
	return 0, 0
}

// canRemove returns what keeps a place from being removed, or replaced, as a folder or as a file.
func canRemove(p place, asDir bool) errno {
	switch {
	case !asDir && p.inode.IsDir():
		return syscall.EISDIR
	case asDir && !p.inode.IsDir():
		return syscall.ENOTDIR
	case p.isDots():
		return syscall.EINVAL
	case len(p.inode.Entries) > 0:
		return syscall.ENOTEMPTY
	}
	return 0
}

func rename(c call, flags int) errno {
	beOvertaken()
	from, e := c.locate(0, noFollow)
	n, e := existing(from, e)
	if e != 0 {
		return e
	}
	to, e := c.locate(2, noFollow)
	switch {
	case e != 0:
		return e
	case flags&^renameNoReplace != 0:
		return syscall.EINVAL
	case flags != 0 && to.inode != nil:
		return syscall.EEXIST
	case from.isDots() || to.isDots():
		return syscall.EBUSY
	case to.inode == n:
		return 0
	}
	if e := canMove(from, to); e != 0 {
		return e
	}
	change(tree.Change{Op: tree.Rename, Inode: n.Number, From: from.entry(), To: to.entry()})
	if to.inode != nil {
		use(to.inode, 0)
	}
	return 0
}

func canMove(from, to place) errno {
	for above := to.dir; above != nil; above = above.Parent {
		if above == from.inode {
			return syscall.EINVAL
		}
	}
	if to.inode != nil {
		if e := canRemove(to, from.inode.IsDir()); e != 0 {
			return e
		}
	}
	if e := canChange(from, false); e != 0 {
		return e
	}
	return canChange(to, false)
}

func sysReadlinkat(c call) (int, errno) {
	n, e := c.find(0, noFollow)
	switch {
	case e != 0:
		return 0, e
	case n.Mode&tree.TypeMask != tree.Symlink:
		return 0, syscall.EINVAL
	}
	return copy(c.bytes(2), n.Target), 0
}

func sysGetcwd(c call) (int, errno) {
	name := absolutePath(cwd) + "\x00"
	if len(name) > len(c.bytes(0)) {
		return 0, syscall.ERANGE
	}
	return copy(c.bytes(0), name), 0
}

func changeFolder(n *tree.Inode, e errno) errno {
	switch {
	case e != 0:
		return e
	case !n.IsDir():
		return syscall.ENOTDIR
	}
	cwd = n
	return 0
}
