// This file joins package time in the build of a program. Whatever can wait or make a system call imports time,
// so the kernel is initialised before it.

package time

import _ "internal/quorumsim/linux"
