package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// settings are the command line.
type settings struct {
	self  string
	peers []string // without self
	data  string

	electionTimeout, heartbeat, requestTimeout time.Duration
}

func main() {
	s, err := parseFlags(os.Args[1:], os.Stdout)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "rafting:", err)
		os.Exit(2)
	}
	if err := run(s); err != nil {
		fmt.Fprintln(os.Stderr, "rafting:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string, help io.Writer) (settings, error) {
	var s settings
	flags := flag.NewFlagSet("rafting", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	listen := flags.String("listen", "127.0.0.1:5000", "this node's `ip:port`, which is also its id")
	peers := flags.String("peers", "", "the other nodes, as `ip:port,ip:port`")
	flags.StringVar(&s.data, "data", "", "the `directory` that keeps term and vote (default rafting-PORT)")
	flags.DurationVar(&s.electionTimeout, "election-timeout", 5*time.Second,
		"stand after this long without a heartbeat, plus up to half as much")
	flags.DurationVar(&s.heartbeat, "heartbeat", 3*time.Second, "the interval between a leader's heartbeats")
	flags.DurationVar(&s.requestTimeout, "request-timeout", 500*time.Millisecond, "how long to wait for a peer's answer")
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(help)
		flags.Usage()
		return s, err
	case err != nil:
		return s, err
	case flags.NArg() > 0:
		return s, fmt.Errorf("unexpected argument %q; separate peers with commas", flags.Arg(0))
	case s.heartbeat <= 0 || s.requestTimeout <= 0:
		return s, errors.New("--heartbeat and --request-timeout must be positive")
	case s.heartbeat >= s.electionTimeout:
		return s, fmt.Errorf("--heartbeat %v must be below --election-timeout %v", s.heartbeat, s.electionTimeout)
	}
	self, err := resolve(*listen)
	if err != nil {
		return s, fmt.Errorf("--listen: %w", err)
	}
	s.self = self.String()
	if s.data == "" {
		s.data = fmt.Sprintf("rafting-%d", self.Port)
	}
	s.peers, err = parsePeers(*peers, s.self)
	return s, err
}

// parsePeers drops self and repeats, so that every node can be given the same list.
func parsePeers(list, self string) ([]string, error) {
	peers := []string{}
	for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		addr, err := resolve(text)
		if err != nil {
			return nil, fmt.Errorf("--peers: %w", err)
		}
		peer := addr.String()
		if peer != self && !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	if len(peers) > maxPeers {
		return nil, fmt.Errorf("--peers: %d peers, but at most %d are supported", len(peers), maxPeers)
	}
	return peers, nil
}

// resolve returns the address that is a node's id. A bare :port is on loopback.
func resolve(text string) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, err
	}
	if addr.IP == nil {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	if addr.IP.IsUnspecified() || addr.Port == 0 {
		return nil, fmt.Errorf("%q cannot be a node's id; give the ip and port at which its peers reach it", text)
	}
	return addr, nil
}

// run serves until a signal comes or the disk fails.
func run(s settings) error {
	signalled, stopSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stopSignals()
	ctx, fail := context.WithCancelCause(signalled)
	defer fail(nil)

	// Holding the port first keeps a second copy of this node away from its data.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.self)
	if err != nil {
		return err
	}
	n, err := newNode(ctx, fail, s)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{
		Handler: n.routes(), MaxHeaderBytes: 16 << 10,
		ReadTimeout: 5 * time.Second, WriteTimeout: 5 * time.Second, IdleTimeout: time.Minute,
	}
	go func() { fail(server.Serve(listener)) }()
	slog.Info("listening", "id", s.self, "peers", s.peers, "data", s.data)
	n.keepTime()

	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		slog.Warn("abandoning open connections", "reason", err)
	}
	if signalled.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}
