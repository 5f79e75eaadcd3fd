//go:build linux && (amd64 || arm64)

package linux

import (
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// What is known of a file besides its contents. The program runs as root, so no permission is checked.

var _ = handle(map[uintptr]handler{
	syscall.SYS_FSTAT:     func(c call) (int, errno) { return 0, statOpen(c.int(0), arg[syscall.Stat_t](c, 1)) },
	sysFstatat:            statByName,
	syscall.SYS_FACCESSAT: exists,
	sysFaccessat2:         exists,
	syscall.SYS_FCHOWNAT:  sysFchownat,
	syscall.SYS_FCHOWN:    succeed,
	syscall.SYS_FCHMOD:    func(c call) (int, errno) { return 0, withMode(c.int(1))(inodeOf(c.int(0))) },
	syscall.SYS_FCHMODAT:  func(c call) (int, errno) { return 0, withMode(c.int(2))(c.find(follow)) },
	sysFchmodat2:          func(c call) (int, errno) { return 0, withMode(c.int(2))(c.find(c.int(3)&atNoFollow == 0)) },
	syscall.SYS_UTIMENSAT: sysUtimensat,
	syscall.SYS_STATFS:    sysStatfs,
	syscall.SYS_FSTATFS:   describeDisk,

	// As on an older kernel, and on a file system without extended attributes.
	sysStatx:               fails(syscall.ENOSYS),
	sysOpenat2:             fails(syscall.ENOSYS),
	syscall.SYS_GETXATTR:   fails(syscall.ENOTSUP),
	syscall.SYS_SETXATTR:   fails(syscall.ENOTSUP),
	syscall.SYS_LISTXATTR:  fails(syscall.ENOTSUP),
	syscall.SYS_FGETXATTR:  fails(syscall.ENOTSUP),
	syscall.SYS_FSETXATTR:  fails(syscall.ENOTSUP),
	syscall.SYS_FLISTXATTR: fails(syscall.ENOTSUP),
})

func exists(c call) (int, errno) {
	_, e := c.find(follow)
	return 0, e
}

func sysFchownat(c call) (int, errno) {
	_, e := c.find(c.int(4)&atNoFollow == 0)
	return 0, e
}

func statOpen(fd int, s *syscall.Stat_t) errno {
	d := descriptorOf(fd)
	if d == nil {
		return syscall.EBADF
	}
	switch o := d.object.(type) {
	case *file:
		stat(o.inode, s)
	case socket:
		*s = syscall.Stat_t{Mode: syscall.S_IFSOCK | 0o777, Nlink: 1}
	case readEnd, writeEnd, *terminal:
		*s = syscall.Stat_t{Mode: syscall.S_IFIFO | 0o600, Nlink: 1}
	default:
		stat(device(), s)
	}
	return 0
}

func statByName(c call) (int, errno) {
	s, flags := arg[syscall.Stat_t](c, 2), c.int(3)
	if flags&atEmptyPath != 0 && c.string(1) == "" {
		return 0, statOpen(c.int(0), s)
	}
	n, e := c.find(flags&atNoFollow == 0)
	if e == 0 {
		stat(n, s)
	}
	return 0, e
}

func stat(n *tree.Inode, s *syscall.Stat_t) {
	modified := syscall.NsecToTimespec(n.Modified)
	*s = syscall.Stat_t{
		Dev: 1, Ino: uint64(n.Number), Mode: n.Mode, Size: n.Size, Blksize: tree.PageSize, Blocks: n.Blocks(),
		Atim: modified, Mtim: modified, Ctim: modified,
	}
	setInteger(&s.Nlink, n.Links)
	switch n.Mode & tree.TypeMask {
	case tree.Directory:
		s.Size = tree.PageSize
	case tree.Symlink:
		s.Size = int64(len(n.Target))
	}
}

// setInteger is for a field whose width depends on the machine.
func setInteger[T uint32 | uint64](field *T, value int) { *field = T(value) }

func withMode(mode int) func(*tree.Inode, errno) errno {
	return func(n *tree.Inode, e errno) errno {
		switch {
		case e != 0:
			return e
		case n.Mode&tree.TypeMask == tree.Symlink:
			return syscall.EOPNOTSUPP
		}
		return setAttributes(n, n.Mode&tree.TypeMask|uint32(mode)&permissions, n.Modified)
	}
}

func setAttributes(n *tree.Inode, mode uint32, modified int64) errno {
	if !isOnDisk(n) {
		return syscall.EROFS
	}
	awaitBoot()
	changeAt(modified, tree.Change{Op: tree.Make, Inode: n.Number, Mode: mode})
	return 0
}

func sysUtimensat(c call) (int, errno) {
	const useNow, omit = 1<<30 - 1, 1<<30 - 2
	n, e := inodeOf(c.int(0))
	if c.pointer(1) != nil {
		n, e = c.find(c.int(3)&atNoFollow == 0)
	}
	times := arg[[2]syscall.Timespec](c, 2)
	switch {
	case e != 0:
		return 0, e
	case times == nil || times[1].Nsec == useNow:
		return 0, setAttributes(n, n.Mode, process.Date())
	case times[1].Nsec == omit:
		return 0, 0
	}
	return 0, setAttributes(n, n.Mode, times[1].Nano())
}

func sysStatfs(c call) (int, errno) {
	if _, e := findByName(c.string(0)); e != 0 {
		return 0, e
	}
	return describeDisk(c)
}

// describeDisk claims more room than there is, since programs that size themselves by it would refuse to start.
func describeDisk(c call) (int, errno) {
	const ext4, blocks = 0xef53, 100 << 30 / tree.PageSize
	awaitBoot()
	free := blocks - uint64(disk.Used())/tree.PageSize
	for _, b := range breakages {
		if b.full && b.pattern == "" {
			free = 0
		}
	}
	*arg[syscall.Statfs_t](c, 1) = syscall.Statfs_t{
		Type: ext4, Bsize: tree.PageSize, Frsize: tree.PageSize, Namelen: maxName,
		Blocks: blocks, Bfree: free, Bavail: free, Files: blocks, Ffree: blocks,
	}
	return 0, 0
}
