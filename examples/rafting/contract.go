package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	votePath   = "/raft/request-vote"
	appendPath = "/raft/append-entries"
	statePath  = "/raft/state"

	// maxBody bounds every request and answer.
	maxBody = 64 << 10
	// maxTerm is the highest whole number that JSON carries exactly in every language.
	maxTerm = 1<<53 - 1
)

// body is any request or answer of the contract. Each has a term and at most one other field.
type body struct {
	Term        *uint64 `json:"term"`
	CandidateID string  `json:"candidateId,omitempty"`
	VoteGranted *bool   `json:"voteGranted,omitempty"`
	Success     *bool   `json:"success,omitempty"`
}

// state is what a dashboard polls.
type state struct {
	Role          string   `json:"role"`
	CurrentTerm   uint64   `json:"currentTerm"`
	LastHeartbeat int64    `json:"lastHeartbeat"`
	Peers         []string `json:"peers"`
	NodeID        string   `json:"nodeId"`
	VotedFor      *string  `json:"votedFor"`
	VotesGranted  int      `json:"votesGranted"`
}

// readBody reads one JSON object from a bounded reader. Fields that it does not know are ignored.
func readBody(r io.Reader) (body, error) {
	var b body
	data, err := io.ReadAll(r)
	if err != nil {
		return b, err
	}
	if err := json.Unmarshal(data, &b); err != nil {
		return b, err
	}
	if b.Term == nil {
		return b, errors.New("term is missing")
	}
	if *b.Term > maxTerm {
		return b, fmt.Errorf("term is above %d", uint64(maxTerm))
	}
	return b, nil
}
