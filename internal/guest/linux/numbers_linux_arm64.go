package linux

import "syscall"

const machineName = "aarch64"

// The calls that package syscall does not name on every machine.
const (
	sysFstatat       = syscall.SYS_FSTATAT
	sysSyncFileRange = syscall.SYS_SYNC_FILE_RANGE2
	sysSyncfs        = syscall.SYS_SYNCFS
	sysRenameat2     = syscall.SYS_RENAMEAT2
	sysGetrandom     = syscall.SYS_GETRANDOM
	sysCopyFileRange = 285
	sysStatx         = 291
	sysPidfdOpen     = 434
	sysOpenat2       = 437
	sysFaccessat2    = 439
	sysFchmodat2     = 452
)
