package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9/logging"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // as a shell reports SIGINT
)

type settings struct {
	address string
	channel string
	timeout time.Duration
}

func main() {
	logging.Disable() // failures reach the user once, as errors
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var s settings
	flags := flag.NewFlagSet("pbft-redis", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&s.address, "redis", "127.0.0.1:6379", "the Redis server's `host:port`")
	flags.StringVar(&s.channel, "channel", "pbft", "member N listens on the channel `prefix`:N")
	flags.DurationVar(&s.timeout, "timeout", 30*time.Second, "give up after this long")
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		return exitUsage
	}
	fail := func(status int, err error) int {
		_, _ = fmt.Fprintln(stderr, "pbft-redis:", err)
		return status
	}
	if err := s.validate(flags.Args()); err != nil {
		return fail(exitUsage, err)
	}
	err = demonstrate(ctx, s, stdout)
	switch {
	case ctx.Err() != nil:
		return fail(exitInterrupted, errors.New("interrupted"))
	case err != nil:
		return fail(exitFailure, err)
	}
	return 0
}

func (s settings) validate(extra []string) error {
	if len(extra) > 0 {
		return fmt.Errorf("unexpected argument %q; name the server with --redis", extra[0])
	}
	if _, _, err := net.SplitHostPort(s.address); err != nil {
		return fmt.Errorf("--redis takes host:port: %w", err)
	}
	if s.timeout <= 0 {
		return fmt.Errorf("--timeout must be positive, not %v", s.timeout)
	}
	return nil
}
