package maelstrom

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/workload"
)

var (
	get = workload.Op{Do: "get", Key: "x"}
	put = workload.Op{Do: "put", Key: "x", Value: `"a"`}
	cas = workload.Op{Do: "cas", Key: "x", Expect: "a", Value: "b"}
)

func TestRequests(t *testing.T) {
	for op, want := range map[workload.Op]string{
		get: `{"type": "read", "key": "x"}`,
		put: `{"type": "write", "key": "x", "value": "\"a\""}`,
		cas: `{"type": "cas", "key": "x", "from": "a", "to": "b"}`,
	} {
		line, err := json.Marshal(Request(&op))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(line))
	}
}

func replyTo(t *testing.T, op workload.Op, line string) (*wire.Reply, error) {
	var answer Body
	require.NoError(t, json.Unmarshal([]byte(line), &answer))
	return Reply(&workload.Request{Seq: 7, Op: op}, &answer)
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		op     workload.Op
		answer string
		kind   wire.Kind
		result string
	}{
		{get, `{"type": "read_ok", "value": "a"}`, wire.Answer, "a"},
		{get, `{"type": "read_ok", "value": 5}`, wire.Answer, "5"},
		{get, `{"type": "error", "code": 20}`, wire.Answer, ""},
		{put, `{"type": "write_ok"}`, wire.Answer, ""},
		{put, `{"type": "error", "code": 20}`, wire.Failure, ""},
		{put, `{"type": "error", "code": 11}`, wire.Failure, ""},
		{put, `{"type": "error", "code": 0}`, wire.Doubt, ""},
		{put, `{"type": "error", "code": 13}`, wire.Doubt, ""},
		{put, `{"type": "error", "code": 1000}`, wire.Doubt, ""},
		{cas, `{"type": "cas_ok"}`, wire.Answer, "a"},
		{cas, `{"type": "error", "code": 20}`, wire.Answer, ""},
		{cas, `{"type": "error", "code": 22, "value": "c"}`, wire.Answer, "c"},
		{cas, `{"type": "error", "code": 22}`, wire.Answer, workload.Mismatch},
		{cas, `{"type": "error", "code": 22, "value": null}`, wire.Answer, workload.Mismatch},
	} {
		reply, err := replyTo(t, c.op, c.answer)
		require.NoError(t, err)
		assert.Equal(t, []any{c.kind, c.result, uint64(7)}, []any{reply.Kind, string(reply.Result), reply.Seq}, c.answer)
	}
}

func TestWrongReplies(t *testing.T) {
	for answer, want := range map[string]string{
		`{"type": "write_ok"}`: `the reply to a read has the type "write_ok", and not read_ok or error`,
		`{"type": "read_ok"}`:  "read_ok has no value",
	} {
		_, err := replyTo(t, get, answer)
		assert.ErrorContains(t, err, want)
	}
	_, err := replyTo(t, cas, `{"type": "error", "code": 22, "value": "a"}`)
	assert.ErrorContains(t, err, `the "a" that it expected`, "a history would take it for a success")
}
