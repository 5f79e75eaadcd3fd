package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

// newClient returns a client that talks to peers alone: it uses no proxy and follows no redirect.
func newClient(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: maxBody},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// call puts one of the library's requests to a peer, and its answer to the library.
// A call that fails is a lost message.
func (n *node) call(peer string, request raft.Message) {
	path := appendPath
	question := body{Term: &request.Term}
	if request.Kind == raft.RequestVote {
		path = votePath
		question.CandidateID = n.self
	}
	answer, err := n.post(peer, path, question)
	if err != nil {
		slog.Debug("no answer", "peer", peer, "reason", err)
		return
	}
	reply := raft.Message{From: request.To, Term: request.Term}
	switch {
	case *answer.Term > request.Term:
		reply.Kind = raft.StaleTerm
		reply.Term = *answer.Term
	case request.Kind == raft.RequestVote && isTrue(answer.VoteGranted):
		reply.Kind = raft.VoteReply
	case request.Kind == raft.AppendEntries && isTrue(answer.Success):
		reply.Kind = raft.AppendReply
		reply.Index = request.Index + uint64(len(request.Entries))
	default:
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.step(reply)
}

func isTrue(field *bool) bool { return field != nil && *field }

func (n *node) post(peer, path string, question body) (body, error) {
	data, err := json.Marshal(question)
	if err != nil {
		return body{}, err
	}
	address := url.URL{Scheme: "http", Host: peer, Path: path}
	request, err := http.NewRequestWithContext(n.ctx, http.MethodPost, address.String(), bytes.NewReader(data))
	if err != nil {
		return body{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := n.client.Do(request)
	if err != nil {
		return body{}, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK || response.StatusCode >= http.StatusMultipleChoices {
		return body{}, errors.New(response.Status)
	}
	return readBody(io.LimitReader(response.Body, maxBody))
}
