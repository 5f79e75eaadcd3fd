package linux

import "syscall"

const machineName = "x86_64"

// The calls that package syscall does not name on every machine.
const (
	sysFstatat       = syscall.SYS_NEWFSTATAT
	sysSyncFileRange = syscall.SYS_SYNC_FILE_RANGE
	sysSyncfs        = 306
	sysRenameat2     = 316
	sysGetrandom     = 318
	sysCopyFileRange = 326
	sysStatx         = 332
	sysPidfdOpen     = 434
	sysOpenat2       = 437
	sysFaccessat2    = 439
	sysFchmodat2     = 452
)

var _ = handle(map[uintptr]handler{syscall.SYS_DUP2: sysDup3})
