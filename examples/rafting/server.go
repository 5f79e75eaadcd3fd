package main

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

func (n *node) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+votePath, n.serveVote)
	mux.HandleFunc("POST "+appendPath, n.serveAppend)
	mux.HandleFunc("GET "+statePath, n.serveState)
	// Any web page may read the state, but none may post.
	return http.NewCrossOriginProtection().Handler(mux)
}

func (n *node) serveVote(w http.ResponseWriter, r *http.Request) {
	request, ok := readRequest(w, r)
	if !ok {
		return
	}
	if _, _, err := net.SplitHostPort(request.CandidateID); err != nil || request.CandidateID == n.self {
		http.Error(w, "candidateId must be the ip:port of another node", http.StatusBadRequest)
		return
	}
	term, granted, ok := n.consult(w, raft.RequestVote, request)
	if ok {
		writeJSON(w, body{Term: &term, VoteGranted: &granted})
	}
}

func (n *node) serveAppend(w http.ResponseWriter, r *http.Request) {
	request, ok := readRequest(w, r)
	if !ok {
		return
	}
	term, success, ok := n.consult(w, raft.AppendEntries, request)
	if ok {
		writeJSON(w, body{Term: &term, Success: &success})
	}
}

// consult puts a request to the library, with the fields that the contract lacks: the sender's
// log ends where ours does. It returns our term and whether the library agreed.
func (n *node) consult(w http.ResponseWriter, kind raft.MessageKind, request body) (term uint64, agreed, ok bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	status := n.raft.Status()
	m := raft.Message{Kind: kind, From: anonymousLeader, Term: *request.Term, Index: status.LastIndex, LogTerm: status.LastTerm}
	if kind == raft.RequestVote {
		// The contract hears every candidate, as the library does a leader's chosen successor.
		m.Transfer = true
		m.From = n.roster.identify(request.CandidateID, status.Vote)
	}
	n.lastHeartbeat = time.Now().UnixMilli()
	n.agreed = false
	if !n.step(m) {
		http.Error(w, "this node cannot write to its disk", http.StatusServiceUnavailable)
		return 0, false, false
	}
	return n.raft.Status().Term, n.agreed, true
}

func (n *node) serveState(w http.ResponseWriter, _ *http.Request) {
	n.mu.Lock()
	status := n.raft.Status()
	s := state{
		Role: status.Role.String(), CurrentTerm: status.Term, LastHeartbeat: n.lastHeartbeat,
		Peers: n.peers, NodeID: n.self, VotesGranted: status.Votes.Len(),
	}
	if status.Vote != raft.None {
		s.VotedFor = new(n.roster[status.Vote])
	}
	n.mu.Unlock()
	w.Header().Set("Access-Control-Allow-Origin", "*")
	writeJSON(w, s)
}

// readRequest returns the request's body, or answers with the reason why it has none.
func readRequest(w http.ResponseWriter, r *http.Request) (body, bool) {
	request, err := readBody(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return request, err == nil
}

func writeJSON[T body | state](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		slog.Debug("answer not delivered", "reason", err)
	}
}
