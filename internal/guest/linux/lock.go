//go:build linux && (amd64 || arm64)

package linux

import (
	"math"
	"slices"
	"syscall"
)

// Locks on files. The process is alone on its machine, so only those that belong to an opening can conflict:
// the ones of flock, and F_OFD_SETLK.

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

func unlockAll(owner *file) {
	locks = slices.DeleteFunc(locks, func(l lock) bool { return l.owner == owner })
	unlocked.wake()
}

// release takes a lock's range out of those that its owner holds.
func (l lock) release() {
	var kept []lock
	for _, held := range locks {
		if held.owner != l.owner || !held.overlaps(l) {
			kept = append(kept, held)
			continue
		}
		before, after := held, held
		before.end, after.start = l.start, l.end
		kept = append(kept, before, after)
	}
	locks = slices.DeleteFunc(kept, func(l lock) bool { return l.start >= l.end })
	unlocked.wake()
}

func (l lock) acquire(wait bool) errno {
	for slices.ContainsFunc(locks, l.conflicts) {
		if !wait {
			return syscall.EAGAIN
		}
		unlocked.wait()
	}
	l.release()
	locks = append(locks, l)
	return 0
}

func sysFlock(f *file, c call) (int, errno) {
	how := c.int(1) &^ syscall.LOCK_NB
	if how != syscall.LOCK_SH && how != syscall.LOCK_EX && how != syscall.LOCK_UN {
		return 0, syscall.EINVAL
	}
	l := lock{owner: f, byFlock: true, exclusive: how == syscall.LOCK_EX, end: math.MaxInt64}
	l.release() // Changing a lock is not atomic.
	if how == syscall.LOCK_UN {
		return 0, 0
	}
	return 0, l.acquire(c.int(1)&syscall.LOCK_NB == 0)
}

func lockRange(o object, command int, request *syscall.Flock_t) errno {
	f, isFile := o.(*file)
	if !isFile {
		return syscall.EINVAL
	}
	l := lock{owner: f, exclusive: request.Type == syscall.F_WRLCK, start: request.Start, end: request.Start + request.Len}
	if request.Len == 0 {
		l.end = math.MaxInt64
	}
	switch obstacle := slices.IndexFunc(locks, l.conflicts); {
	case command == getOpeningLock && obstacle >= 0:
		*request = locks[obstacle].describe()
	case command == getOpeningLock || command == syscall.F_GETLK:
		request.Type = syscall.F_UNLCK
	case l.exclusive && !f.writes() || request.Type == syscall.F_RDLCK && !f.reads():
		return syscall.EBADF
	case command == syscall.F_SETLK || command == syscall.F_SETLKW:
	case request.Type == syscall.F_UNLCK:
		l.release()
	default:
		return l.acquire(command == awaitOpeningLock)
	}
	return 0
}

func (l lock) describe() syscall.Flock_t {
	described := syscall.Flock_t{Type: syscall.F_RDLCK, Start: l.start, Pid: -1}
	if l.exclusive {
		described.Type = syscall.F_WRLCK
	}
	if l.end != math.MaxInt64 {
		described.Len = l.end - l.start
	}
	return described
}
