//go:build linux && (amd64 || arm64)

package linux

import (
	"math"
	"slices"
	"syscall"
)

// Locks on files. The process is alone on its machine, so only those that belong to an opening can conflict:
// the ones of flock, and F_OFD_SETLK. A lock on a range is released whole if any of it is.

var _ = handle(map[uintptr]handler{syscall.SYS_FLOCK: onFile(sysFlock)})

const (
	getOpeningLock   = 36
	setOpeningLock   = 37
	awaitOpeningLock = 38
)

type lock struct {
	owner      *file
	byFlock    bool // the two kinds do not see each other
	exclusive  bool
	start, end int64
}

var (
	locks    []lock
	unlocked queue
)

func (l lock) overlaps(other lock) bool {
	return l.owner.inode == other.owner.inode && l.byFlock == other.byFlock && l.start < other.end && other.start < l.end
}

func (l lock) conflicts(other lock) bool {
	return l.overlaps(other) && l.owner != other.owner && (l.exclusive || other.exclusive)
}

func unlock(owner *file, which func(lock) bool) {
	locks = slices.DeleteFunc(locks, func(l lock) bool { return l.owner == owner && which(l) })
	unlocked.wake()
}

func (l lock) acquire(wait bool) errno {
	for slices.ContainsFunc(locks, l.conflicts) {
		if !wait {
			return syscall.EAGAIN
		}
		unlocked.wait()
	}
	unlock(l.owner, l.overlaps)
	locks = append(locks, l)
	return 0
}

func sysFlock(f *file, c call) (int, errno) {
	how := c.int(1) &^ syscall.LOCK_NB
	l := lock{owner: f, byFlock: true, exclusive: how == syscall.LOCK_EX, end: math.MaxInt64}
	unlock(f, l.overlaps) // Changing a lock is not atomic.
	if how == syscall.LOCK_UN {
		return 0, 0
	}
	return 0, l.acquire(c.int(1)&syscall.LOCK_NB == 0)
}

func lockRange(o object, command int, request *syscall.Flock_t) errno {
	f, isFile := o.(*file)
	l := lock{owner: f, exclusive: request.Type == syscall.F_WRLCK, start: request.Start, end: request.Start + request.Len}
	if request.Len == 0 {
		l.end = math.MaxInt64
	}
	switch {
	case command == getOpeningLock && isFile && slices.ContainsFunc(locks, l.conflicts):
		request.Type, request.Pid = syscall.F_WRLCK, -1
	case command == getOpeningLock || command == syscall.F_GETLK:
		request.Type = syscall.F_UNLCK
	case !isFile || command == syscall.F_SETLK || command == syscall.F_SETLKW:
	case request.Type == syscall.F_UNLCK:
		unlock(f, l.overlaps)
	default:
		return l.acquire(command == awaitOpeningLock)
	}
	return 0
}
