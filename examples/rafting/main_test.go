package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test binary is the program when this variable is set.
const beProgram = "RAFTING_TEST_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(beProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

var hurried = []string{"--election-timeout", "300ms", "--heartbeat", "40ms"}

// patient nodes never stand during a test.
var patient = []string{"--election-timeout", "1h"}

// A process is one real node.
type process struct {
	t          *testing.T
	addr, data string
	cmd        *exec.Cmd
}

// newProcesses picks distinct free ports on loopback.
func newProcesses(t *testing.T, count int) []*process {
	var all []*process
	var held []net.Listener
	for range count {
		l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		held = append(held, l)
		all = append(all, &process{t: t, addr: l.Addr().String(), data: t.TempDir()})
	}
	for _, l := range held {
		require.NoError(t, l.Close())
	}
	return all
}

func (p *process) command(timing []string, peers ...string) *exec.Cmd {
	args := append([]string{"--listen", p.addr, "--data", p.data, "--peers", strings.Join(peers, ",")}, timing...)
	cmd := exec.CommandContext(p.t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), beProgram+"=1")
	return cmd
}

func (p *process) start(timing []string, peers ...string) {
	p.cmd = p.command(timing, peers...)
	require.NoError(p.t, p.cmd.Start())
	p.t.Cleanup(p.kill)
	eventually(p.t, "the node listens", func() bool { return p.state().NodeID == p.addr })
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	_ = p.cmd.Wait()
}

// do returns the status and text of the node's answer, or zero and the error.
func (p *process) do(method, path, text string) (int, string, http.Header) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, "http://"+p.addr+path, strings.NewReader(text))
	require.NoError(p.t, err)
	response, err := newClient(5 * time.Second).Do(request)
	if err != nil {
		return 0, err.Error(), nil
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	return response.StatusCode, string(data), response.Header
}

func (p *process) state() (s state) {
	if status, text, _ := p.do(http.MethodGet, statePath, ""); status == http.StatusOK {
		require.NoError(p.t, json.Unmarshal([]byte(text), &s))
	}
	return s
}

func (p *process) expect(path, request, answer string) {
	p.t.Helper()
	_, text, _ := p.do(http.MethodPost, path, request)
	require.JSONEq(p.t, answer, text)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "never true: %s", what)
	}
}

// awaitLeader waits until one node leads a term above the given one, and the others follow it.
func awaitLeader(t *testing.T, nodes []*process, above uint64) (leader int, term uint64) {
	eventually(t, "one leader", func() bool {
		var states []state
		for _, p := range nodes {
			states = append(states, p.state())
		}
		leader, term = slices.IndexFunc(states, func(s state) bool { return s.Role == "leader" }), states[0].CurrentTerm
		for i, s := range states {
			if s.CurrentTerm != term || i != leader && s.Role != "follower" {
				return false
			}
		}
		return leader >= 0 && term > above
	})
	return leader, term
}

func TestThreeProcessesElectALeaderAndReplaceIt(t *testing.T) {
	t.Parallel()
	nodes := newProcesses(t, 3)
	for _, p := range nodes {
		p.start(hurried, nodes[0].addr, nodes[1].addr, nodes[2].addr)
	}
	leader, term := awaitLeader(t, nodes, 0)
	nodes[leader].kill()
	nodes = slices.Delete(nodes, leader, leader+1)
	awaitLeader(t, nodes, term)

	require.NoError(t, nodes[0].cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, nodes[0].cmd.Wait(), "a signal is a clean end")
}

func TestElectsAndIsElectedBesideAPeerThatKnowsOnlyTheContract(t *testing.T) {
	t.Parallel()
	p := newProcesses(t, 1)[0]
	var heartbeats atomic.Int64
	peer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var fields map[string]json.RawMessage
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&fields))
		if r.URL.Path == votePath {
			assert.Len(t, fields, 2)
			assert.JSONEq(t, `"`+p.addr+`"`, string(fields["candidateId"]))
			fmt.Fprintf(w, `{"term":%s,"voteGranted":true}`, fields["term"])
			return
		}
		assert.Len(t, fields, 1)
		heartbeats.Add(1)
		fmt.Fprintf(w, `{"term":%s,"success":true}`, fields["term"])
	}))
	t.Cleanup(peer.Close)
	id := peer.Listener.Addr().String()
	p.start(hurried, id)
	eventually(t, "heartbeats arrive", func() bool { return heartbeats.Load() > 2 })
	s := p.state()
	want := state{Role: "leader", CurrentTerm: s.CurrentTerm, Peers: []string{id}, NodeID: p.addr, VotedFor: &p.addr, VotesGranted: 2}
	require.Equal(t, want, s)

	// Having led, its log is longer than the peer's; and that must not show.
	p.expect(votePath, `{"term":100,"candidateId":"`+id+`"}`, `{"term":100,"voteGranted":true}`)
	p.expect(appendPath, `{"term":200}`, `{"term":200,"success":true}`)
	awaitLeader(t, []*process{p}, 200)
}

func TestTermAndVoteSurviveAKill(t *testing.T) {
	t.Parallel()
	all := newProcesses(t, 3)
	p, a, b := all[0], all[1].addr, all[2].addr
	ask := func(term int, candidate string, granted bool) {
		t.Helper()
		question := fmt.Sprintf(`{"term":%d,"candidateId":%q}`, term, candidate)
		p.expect(votePath, question, fmt.Sprintf(`{"term":7,"voteGranted":%t}`, granted))
	}
	p.start(patient, a, b)
	ask(7, a, true)
	for _, peers := range [][]string{{b, a}, {b}, {}} {
		p.kill()
		p.start(patient, peers...)
		ask(7, b, false)
		ask(6, a, false)
		ask(7, a, true)
	}
	p.expect(appendPath, `{"term":6}`, `{"term":7,"success":false}`)
	p.expect(appendPath, `{"term":7}`, `{"term":7,"success":true}`)
	require.Equal(t, &a, p.state().VotedFor)
	require.WithinDuration(t, time.Now(), time.UnixMilli(p.state().LastHeartbeat), time.Minute)

	all[1].data = p.data
	output, err := all[1].command(patient).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "give each node its own --data")

	p.kill()
	require.NoError(t, os.WriteFile(filepath.Join(p.data, "ballot.json"), []byte("{"), 0o600))
	output, err = p.command(patient).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "is damaged")
}

func TestANodeThatCannotStoreItsVoteGivesNoneAndEnds(t *testing.T) {
	t.Parallel()
	all := newProcesses(t, 2)
	p := all[0]
	p.start(patient)
	require.NoError(t, os.RemoveAll(p.data))
	status, _, _ := p.do(http.MethodPost, votePath, `{"term":1,"candidateId":"`+all[1].addr+`"}`)
	require.Equal(t, http.StatusServiceUnavailable, status)
	require.EqualError(t, p.cmd.Wait(), "exit status 1")
}

func TestBadRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	p := newProcesses(t, 1)[0]
	p.start(patient)
	for _, text := range []string{
		``, `{`, `{}`, `null`, `[]`, `{"term":"1"}`, `{"term":-1}`, `{"term":1.5}`, `{"term":1}x`, `{"term":9007199254740992}`,
	} {
		status, _, _ := p.do(http.MethodPost, appendPath, text)
		require.Equal(t, http.StatusBadRequest, status, text)
	}
	for _, text := range []string{`{"term":1}`, `{"term":1,"candidateId":5}`, `{"term":1,"candidateId":"` + p.addr + `"}`} {
		status, _, _ := p.do(http.MethodPost, votePath, text)
		require.Equal(t, http.StatusBadRequest, status, text)
	}
	status, _, _ := p.do(http.MethodPost, appendPath, `{"term":1}`+strings.Repeat(" ", maxBody))
	require.Equal(t, http.StatusRequestEntityTooLarge, status)

	_, text, header := p.do(http.MethodGet, statePath, "")
	require.Equal(t, "*", header.Get("Access-Control-Allow-Origin"))
	want := `{"role":"follower","currentTerm":0,"lastHeartbeat":0,"peers":[],"nodeId":"` + p.addr + `","votedFor":null,"votesGranted":0}`
	require.JSONEq(t, want, text)
}

func TestFlags(t *testing.T) {
	s, err := parseFlags([]string{"--peers", "127.0.0.1:5000, :5001,127.0.0.1:5001,"}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, settings{
		self: "127.0.0.1:5000", peers: []string{"127.0.0.1:5001"}, data: "rafting-5000",
		electionTimeout: 5 * time.Second, heartbeat: 3 * time.Second, requestTimeout: 500 * time.Millisecond,
	}, s)
	for args, want := range map[string]string{
		"--listen 0.0.0.0:5000": "cannot be a node's id",
		"--peers 127.0.0.1":     "missing port",
		"--peers :5001 :5002":   "separate peers with commas",
		"--election-timeout 1s": "must be below",
		"--request-timeout 0s":  "must be positive",
	} {
		_, err := parseFlags(strings.Fields(args), io.Discard)
		require.ErrorContains(t, err, want)
	}
}
