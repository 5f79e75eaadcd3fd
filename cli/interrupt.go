package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptible returns a context that is done after Ctrl-C, a request to terminate or a hang-up.
func interruptible() context.Context {
	ctx := context.Background()
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		// Hang-ups stay caught, for a terminal that closes can send two: the system's and the shell's.
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second interruption kills.
	// A write to a closed pipe then fails like any other, and what is left to save is still saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx
}

// abandonable does work that cannot be interrupted, and leaves it behind if there is an interruption.
// After an error, the caller must not look at what the work writes.
func abandonable(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
