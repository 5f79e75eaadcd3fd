package sim

import (
	"fmt"
	"log/slog"
	"strings"
)

// Tracing reports whether anyone reads what the node logs, and so whether text is worth making.
func (e *Env) Tracing() bool { return e.process().Tracing() }

// Logf adds a line to the trace, if there is one.
func (e *Env) Logf(format string, args ...any) {
	if e.Tracing() {
		e.process().Log(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n"))
	}
}

// Logger returns a logger whose lines land in the trace, with this node and the virtual time.
// Without a trace it discards them unformatted.
func (e *Env) Logger() *slog.Logger {
	if !e.Tracing() {
		return discard
	}
	return slog.New(slog.NewTextHandler(logWriter{e}, &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr {
			if len(groups) == 0 && a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
}

var discard = slog.New(slog.DiscardHandler)

type logWriter struct{ env *Env }

func (w logWriter) Write(line []byte) (int, error) {
	w.env.Logf("%s", line)
	return len(line), nil
}
