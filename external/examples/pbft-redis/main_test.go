package main

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

func TestMain(m *testing.M) {
	logging.Disable()
	os.Exit(m.Run())
}

// freeAddress returns a loopback address on which nothing listens.
func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func startRedis(t *testing.T) *redis.Client {
	program, err := exec.LookPath("redis-server")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("redis-server is not installed")
	}
	require.NoError(t, err)
	address := freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	server := exec.CommandContext(t.Context(), program, "--bind", host, "--port", port, "--save", "", "--dir", t.TempDir())
	require.NoError(t, server.Start())
	client := redis.NewClient(&redis.Options{Addr: address})
	t.Cleanup(func() {
		_ = client.Close()
		_ = server.Wait()
	})
	require.Eventually(t, func() bool { return client.Ping(t.Context()).Err() == nil }, 20*time.Second, 20*time.Millisecond)
	return client
}

type outcome struct {
	status         int
	stdout, stderr string
}

func runDemo(ctx context.Context, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := run(ctx, args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// startDemo returns once the client has sent its request to the dead primary, with that request.
func startDemo(ctx context.Context, t *testing.T, server *redis.Client) (pbft.Message, <-chan outcome) {
	tap := server.Subscribe(t.Context(), "pbft:0")
	defer func() { _ = tap.Close() }()
	_, err := tap.Receive(t.Context())
	require.NoError(t, err)
	done := make(chan outcome, 1)
	go func() { done <- runDemo(ctx, "--redis", server.Options().Addr) }()
	first, err := tap.ReceiveTimeout(t.Context(), 20*time.Second)
	require.NoError(t, err)
	require.IsType(t, &redis.Message{}, first)
	var request pbft.Message
	require.NoError(t, json.Unmarshal([]byte(first.(*redis.Message).Payload), &request))
	require.Equal(t, question, string(request.Payload))
	return request, done
}

func requireAnswered(t *testing.T, got outcome) {
	require.Zero(t, got.status, got.stderr)
	require.Contains(t, got.stdout, "sends the request again")
	for id := 1; id < replicas; id++ {
		require.Regexp(t, fmt.Sprintf(`replica %d enters view [1-9]`, id), got.stdout)
		require.Regexp(t, fmt.Sprintf(`replica %d: copies of the request received: [1-9]\d*, executed: 1\n`, id), got.stdout)
	}
	require.True(t, strings.HasSuffix(got.stdout, "\n1 + 1 = 2\n"), got.stdout)
}

func TestAnswerComesAfterAViewChange(t *testing.T) {
	t.Parallel()
	got := runDemo(t.Context(), "--redis", startRedis(t).Options().Addr)
	requireAnswered(t, got)
	for _, kind := range []pbft.Type{pbft.Request, pbft.ViewChange, pbft.NewView, pbft.PrePrepare, pbft.Prepare, pbft.Commit, pbft.Reply} {
		require.Regexp(t, `-> .* `+kind.String()+" ", got.stdout)
	}
	require.NotContains(t, got.stdout, "ignores")
}

func TestForgedAndMalformedMessagesAreIgnored(t *testing.T) {
	t.Parallel()
	server := startRedis(t)
	request, done := startDemo(t.Context(), t, server)
	outsider, err := generateKeys([]pbft.ID{0})
	require.NoError(t, err)
	publish := func(to pbft.ID, text string) {
		require.NoError(t, server.Publish(t.Context(), fmt.Sprint("pbft:", to), text).Err())
	}
	forge := func(to pbft.ID, m pbft.Message) {
		m.Digest = pbft.ContentDigest(pbft.SHA256{}, &m)
		m.Signature = outsider[0].Sign(&m.Header)
		text, err := json.Marshal(m)
		require.NoError(t, err)
		publish(to, string(text))
	}
	for id := pbft.ID(1); id < replicas; id++ {
		forge(id, pbft.Message{Header: request.Header, Payload: []byte("2 + 2")})
		forge(clientID, pbft.Message{Header: pbft.Header{Type: pbft.Reply, From: id, Client: clientID, Timestamp: 1}, Payload: []byte("3")})
	}
	for _, junk := range []string{
		"{", "null", `{"type":"Coup"}`, `{"type":"NewView","view":1,"attached":[null]}`, strings.Repeat(" ", maxMessageBytes+1),
	} {
		publish(1, junk)
	}
	got := <-done
	requireAnswered(t, got)
	for want, count := range map[string]int{
		"invalid Request": 3, "invalid Reply": 3, "invalid NewView": 1, "malformed message": 2, "more than 1048576 bytes": 1,
	} {
		require.Equal(t, count, strings.Count(got.stdout, want), want)
	}
}

func TestTheLargestNewViewIsWithinTheMessageLimit(t *testing.T) {
	cfg := clusterConfig()
	widest := func(attached ...[]*pbft.Message) []*pbft.Message {
		header := pbft.Header{
			Type: pbft.CheckpointProof, From: math.MaxUint16, Client: math.MaxUint16, Digest: pbft.Digest{1},
			View: math.MaxUint64, Seq: math.MaxUint64, Stable: math.MaxUint64, Timestamp: math.MaxUint64,
		}
		return []*pbft.Message{{Header: header, Signature: make([]byte, ed25519.SignatureSize), Attached: slices.Concat(attached...)}}
	}
	request, votes := widest(), slices.Repeat(widest(), replicas)
	request[0].Payload = make([]byte, cfg.MaxCommand)
	prePrepare := widest(slices.Repeat(request, cfg.MaxBatch))
	viewChange := widest(widest(votes), slices.Repeat(widest(prePrepare, votes), int(cfg.Window)))
	text, err := json.Marshal(widest(slices.Repeat(viewChange, replicas), slices.Repeat(prePrepare, int(cfg.Window))))
	require.NoError(t, err)
	require.LessOrEqual(t, len(text), maxMessageBytes)
}

func TestInterruptStopsTheDemo(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, done := startDemo(ctx, t, startRedis(t))
	interrupt()
	require.Equal(t, 130, (<-done).status)
}

func TestWithoutAServerItSaysHowToStartOne(t *testing.T) {
	got := runDemo(t.Context(), "--redis", freeAddress(t))
	require.Equal(t, 1, got.status)
	require.Contains(t, got.stderr, "start a server with: redis-server")
}

func TestBadUsage(t *testing.T) {
	address := freeAddress(t)
	for want, args := range map[string][]string{
		"host:port":           {"--redis", "no-port"},
		"must be positive":    {"--redis", address, "--timeout", "0s"},
		"unexpected argument": {"--redis", address, "extra"},
	} {
		got := runDemo(t.Context(), args...)
		require.Equal(t, 2, got.status)
		require.Contains(t, got.stderr, want)
	}
}
