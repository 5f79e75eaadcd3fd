package etcd

import (
	"fmt"

	"github.com/quorumsim/quorumsim/sim"
)

// logger is a [raft.Logger] that writes to the trace, and formats nothing if there is none.
type logger struct{ env *sim.Env }

func (logger) Debug(...any)          {}
func (logger) Debugf(string, ...any) {}

func (l logger) Info(v ...any) {
	if l.env.Tracing() {
		l.env.Logf("%s", fmt.Sprint(v...))
	}
}

func (l logger) Warning(v ...any)                 { l.Info(v...) }
func (l logger) Error(v ...any)                   { l.Info(v...) }
func (l logger) Infof(format string, v ...any)    { l.env.Logf(format, v...) }
func (l logger) Warningf(format string, v ...any) { l.env.Logf(format, v...) }
func (l logger) Errorf(format string, v ...any)   { l.env.Logf(format, v...) }

func (logger) Panic(v ...any)                   { panic(fmt.Sprint(v...)) }
func (logger) Panicf(format string, v ...any)   { panic(fmt.Sprintf(format, v...)) }
func (l logger) Fatal(v ...any)                 { l.Panic(v...) }
func (l logger) Fatalf(format string, v ...any) { l.Panicf(format, v...) }
