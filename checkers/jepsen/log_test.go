package jepsen_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The last completion of a process is the one whose loss no later entry reveals.
const awaitingRead = "3 :invoke :write 5\n3 :ok :write 5\n4 :invoke :read nil\n"

func TestADamagedEntryIsNeverPassedOver(t *testing.T) {
	for _, line := range []string{
		"4 ok :read 6", "4 ok read 6", "4 OK READ 6", "4 okk :read 6", "4 :read 6", "4 ok", "4", "4:ok:read 6", "4: :ok :read 6",
		"4,:ok,:read,6", "4;ok;read;6", "4 | ok | read | 6", `"4" "ok" "read" 6`, "4\u00a0:ok\u00a0:read\u00a06", "\ufeff4 :ok :read 6",
		":ok :read 6", "p4 :ok :read 6", ":4 :ok :read 6", "4.0 :ok :read 6", "17 4 :ok :read 6", "> 4 :ok :read 6", "4 :ok read 6",
		"INFO jepsen.util - 4 ok :read 6", "INFO jepsen.core - 4 :ok :read 6", "INFO jepsen.util - 4 :o",
		"{:process 4, :type :ok, :f :read, :value 6}", `{"process": 4, "type": "ok", "f": "read", "value": 6}`,
		"4 :ok :read 5 000", "4 :ok :read 5,5", "4\t:ok\t:read\t5\t6", "4 :info :read nil 5 :invoke :read nil",
		":nemesis :info :start nil 4 :ok :read 6",
	} {
		require.Regexp(t, "^f:4: ", judged(t, "cas-register", awaitingRead+line+"\n"), line)
	}
}

func TestALogsOtherLinesArePassedOver(t *testing.T) {
	for _, line := range []string{
		"process type f value", "3 nodes are up", "; 4 :ok :read 6", "INFO read timed out on n1", "WARN jepsen.core - Process 4 crashed",
		"2024-01-01 10:00:00,000 INFO write quorum is 2", "\tat jepsen.core$invoke.read(core.clj:4)", " :type :ok,", " :ok-count 4,",
	} {
		require.Regexp(t, "^fail .*lines 3-5", judged(t, "cas-register", awaitingRead+line+"\n4 :ok :read 6\n"), line)
	}
}

func TestAnEntryMayEndInAnErrorOrAComment(t *testing.T) {
	for _, rest := range []string{"\tslow reply", " :retried", " ; as written", "\t[:slow 3]"} {
		require.Equal(t, "pass", judged(t, "cas-register", awaitingRead+"4 :ok :read 5"+rest+"\n"), rest)
	}
}
