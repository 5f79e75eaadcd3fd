//go:build linux && (amd64 || arm64)

package linux

import (
	"math"
	"syscall"
	"unsafe"
)

// The machine and the process. Every node has the same, apart from its name.

var _ = handle(map[uintptr]handler{
	syscall.SYS_GETPID:      returns(pid),
	syscall.SYS_GETTID:      returns(pid),
	syscall.SYS_GETPGID:     returns(pid),
	syscall.SYS_SETSID:      returns(pid),
	syscall.SYS_GETPPID:     returns(1),
	syscall.SYS_GETUID:      succeed,
	syscall.SYS_GETEUID:     succeed,
	syscall.SYS_GETGID:      succeed,
	syscall.SYS_GETEGID:     succeed,
	syscall.SYS_GETGROUPS:   succeed,
	syscall.SYS_SETPGID:     succeed,
	syscall.SYS_PRCTL:       succeed,
	syscall.SYS_SETPRIORITY: succeed,
	syscall.SYS_GETPRIORITY: returns(20),
	syscall.SYS_SCHED_YIELD: succeed,
	syscall.SYS_SETRLIMIT:   succeed,
	syscall.SYS_GETRLIMIT:   func(c call) (int, errno) { return describeLimit(c.int(0), arg[syscall.Rlimit](c, 1)) },
	syscall.SYS_PRLIMIT64:   func(c call) (int, errno) { return describeLimit(c.int(1), arg[syscall.Rlimit](c, 3)) },
	syscall.SYS_GETRUSAGE:   sysGetrusage,
	syscall.SYS_UNAME:       sysUname,
	syscall.SYS_SYSINFO:     sysSysinfo,

	syscall.SYS_CLOCK_GETTIME: sysClockGettime,
	syscall.SYS_GETTIMEOFDAY:  sysGettimeofday,
	syscall.SYS_NANOSLEEP:     sysNanosleep,

	syscall.SYS_EXIT_GROUP: sysExitGroup,
	sysPidfdOpen:           fails(syscall.ENOSYS), // Package os then does without.
})

const (
	pid    = 100
	memory = 8 << 30
)

func describeLimit(resource int, limit *syscall.Rlimit) (int, errno) {
	var most uint64 = math.MaxUint64
	if resource == syscall.RLIMIT_NOFILE {
		most = maxDescriptors
	}
	if limit != nil {
		*limit = syscall.Rlimit{Cur: most, Max: most}
	}
	return 0, 0
}

func sysGetrusage(c call) (int, errno) {
	*arg[syscall.Rusage](c, 1) = syscall.Rusage{}
	return 0, 0
}

func sysUname(c call) (int, errno) {
	const fieldSize = 65
	awaitBoot()
	fields := bytesAt(c.pointer(0), int64(unsafe.Sizeof(syscall.Utsname{})))
	clear(fields)
	for i, text := range []string{"Linux", hostName, "6.1.0", "quorumsim", machineName} {
		copy(fields[i*fieldSize:], text)
	}
	return 0, 0
}

func sysSysinfo(c call) (int, errno) {
	*arg[syscall.Sysinfo_t](c, 0) = syscall.Sysinfo_t{Uptime: now / 1e9, Totalram: memory, Freeram: memory / 2, Procs: 1, Unit: 1}
	return 0, 0
}

func sysClockGettime(c call) (int, errno) {
	const realTime, coarseRealTime = 0, 5
	reading := now
	if clock := c.int(0); clock == realTime || clock == coarseRealTime {
		reading = process.Date()
	}
	*arg[syscall.Timespec](c, 1) = syscall.NsecToTimespec(reading)
	return 0, 0
}

func sysGettimeofday(c call) (int, errno) {
	*arg[syscall.Timeval](c, 0) = syscall.NsecToTimeval(process.Date())
	return 0, 0
}

func sysNanosleep(c call) (int, errno) {
	process.Sleep(arg[syscall.Timespec](c, 0).Nano())
	return 0, 0
}

func sysExitGroup(c call) (int, errno) {
	collectMappedWrites()
	exit(c.values[0])
	return 0, 0
}
