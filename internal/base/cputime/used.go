package cputime

import (
	"sync/atomic"
	"time"
)

var charged atomic.Int64

// Used returns the user and system time of this process, and all that has been charged to it.
func Used() time.Duration { return own() + time.Duration(charged.Load()) }

// Charge adds the time of a process that works for this one.
func Charge(d time.Duration) { charged.Add(int64(d)) }
