//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// The calls that make, move and remove names.

var _ = handle(map[uintptr]handler{
	syscall.SYS_MKDIRAT:    sysMkdirat,
	syscall.SYS_SYMLINKAT:  sysSymlinkat,
	syscall.SYS_LINKAT:     sysLinkat,
	syscall.SYS_UNLINKAT:   sysUnlinkat,
	syscall.SYS_RENAMEAT:   func(c call) (int, errno) { return 0, rename(c, 0) },
	sysRenameat2:           func(c call) (int, errno) { return 0, rename(c, c.int(4)) },
	syscall.SYS_READLINKAT: sysReadlinkat,
	syscall.SYS_GETCWD:     sysGetcwd,
	syscall.SYS_CHDIR:      func(c call) (int, errno) { return 0, changeFolder(findByName(c.string(0))) },
	syscall.SYS_FCHDIR:     func(c call) (int, errno) { return 0, changeFolder(inodeOf(c.int(0))) },
	syscall.SYS_UMASK:      sysUmask,
})

const (
	atNoFollow      = 0x100
	atRemoveDir     = 0x200
	atFollow        = 0x400
	atEmptyPath     = 0x1000
	renameNoReplace = 1
	permissions     = 0o7777
)

var umask uint32 = 0o022

func sysUmask(c call) (int, errno) {
	old := umask
	umask = uint32(c.int(0)) & 0o777
	return int(old), 0
}

// canAdd returns what keeps a place from getting a folder, or something else.
func canAdd(p place, isDir bool) errno {
	switch {
	case p.inode != nil:
		return syscall.EEXIST
	case p.slash && !isDir:
		return syscall.ENOENT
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
	if e := canAdd(p, mode&tree.TypeMask == tree.Directory); e != 0 {
		return nil, e
	}
	number := disk.Next()
	change(tree.Change{Op: tree.Make, Inode: number, Mode: mode, Data: []byte(target)})
	change(tree.Change{Op: tree.Link, Inode: number, To: p.entry()})
	return disk.Inode(number), 0
}

func sysMkdirat(c call) (int, errno) {
	p, e := c.locate(0)
	if e == 0 {
		_, e = create(p, tree.Directory|uint32(c.int(2))&permissions&^umask, "")
	}
	return 0, e
}

func sysSymlinkat(c call) (int, errno) {
	if c.string(0) == "" {
		return 0, syscall.ENOENT
	}
	p, e := c.locate(1)
	if e == 0 {
		_, e = create(p, tree.Symlink|0o777, c.string(0))
	}
	return 0, e
}

func sysLinkat(c call) (int, errno) {
	n, e := c.find(c.int(4)&atFollow != 0)
	if e != 0 {
		return 0, e
	}
	to, e := c.locate(2)
	if e == 0 {
		e = canAdd(to, false)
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
	p, e := c.locate(0)
	if e == 0 {
		e = canRemove(p, c.int(2)&atRemoveDir != 0)
	}
	if e == 0 {
		e = canChange(p, false)
	}
	if e != 0 {
		return 0, e
	}
	change(tree.Change{Op: tree.Unlink, Inode: p.inode.Number, From: p.entry()})
	use(p.inode, 0)
	return 0, 0
}

// canRemove returns what keeps a place from being removed, or replaced, as a folder or as a file.
func canRemove(p place, asDir bool) errno {
	switch {
	case p.inode == nil:
		return syscall.ENOENT
	case !asDir && p.inode.IsDir():
		return syscall.EISDIR
	case (asDir || p.slash) && !p.inode.IsDir():
		return syscall.ENOTDIR
	case p.name == ".":
		return syscall.EINVAL
	case p.name == ".." || len(p.inode.Entries) > 0:
		return syscall.ENOTEMPTY
	}
	return 0
}

func rename(c call, flags int) errno {
	beOvertaken()
	from, fromError := c.locate(0)
	to, toError := c.locate(2)
	switch e := cmp.Or(fromError, toError); {
	case flags&^renameNoReplace != 0:
		return syscall.EINVAL
	case e != 0:
		return e
	case from.isDots() || to.isDots() && flags == 0:
		return syscall.EBUSY
	case from.inode == nil:
		return syscall.ENOENT
	case flags != 0 && to.inode != nil:
		return syscall.EEXIST
	case (from.slash || to.slash) && !from.inode.IsDir():
		return syscall.ENOTDIR
	case to.inode == from.inode:
		return 0
	}
	if e := canMove(from, to); e != 0 {
		return e
	}
	change(tree.Change{Op: tree.Rename, Inode: from.inode.Number, From: from.entry(), To: to.entry()})
	if to.inode != nil {
		use(to.inode, 0)
	}
	return 0
}

func (p place) isBelow(folder *tree.Inode) bool {
	for above := p.dir; above != nil; above = above.Parent {
		if above == folder {
			return true
		}
	}
	return false
}

func canMove(from, to place) (e errno) {
	switch {
	case isOnDisk(from.dir) != isOnDisk(to.dir):
		return syscall.EXDEV
	case to.isBelow(from.inode):
		return syscall.EINVAL
	case from.isBelow(to.inode):
		return syscall.ENOTEMPTY
	case to.inode != nil:
		e = canRemove(to, from.inode.IsDir())
	}
	if e == 0 {
		e = canChange(from, false)
	}
	if e == 0 {
		e = canChange(to, false)
	}
	return e
}

func sysReadlinkat(c call) (int, errno) {
	n, e := c.find(noFollow)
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
	switch {
	case cwd.Links == 0:
		return 0, syscall.ENOENT
	case len(name) > len(c.bytes(0)):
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
