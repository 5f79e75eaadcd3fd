package etcd

import "github.com/quorumsim/quorumsim/scenario"

var options = []scenario.Option{
	{
		Name: "election-timeout", Doc: "how long a follower waits for a leader; the library's range is always T..2T, so T alone will do",
		Type: scenario.Range, Default: "150ms..300ms", Expand: scenario.UpToDouble,
	},
	{
		Name: "heartbeat", Doc: "time between heartbeats; 0s is a third of the least election timeout",
		Type: scenario.Duration, Default: "0s",
	},
	{
		Name: "pre-vote", Doc: "Config.PreVote: ask whether an election could be won before raising the term",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "false", "true"},
	},
	{
		Name: "check-quorum", Doc: "Config.CheckQuorum: a leader that hears no quorum steps down, and its followers ignore candidates",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "false", "true"},
	},
	{
		Name: "step-down-on-removal", Doc: "Config.StepDownOnRemoval; without it the host makes a removed leader hand over after a while",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "true"},
	},
	{
		Name:    "reads",
		Doc:     "by ReadIndex with ReadOnlySafe, through the log, or with ReadOnlyLeaseBased, which needs check-quorum and is unsafe",
		Choices: []string{"index", "log", "lease"}, Default: "index", Draw: []string{"index", "index", "index", "index", "log"},
	},
	{
		Name: "forward", Doc: "followers pass proposals and reads on to the leader; otherwise they redirect the client",
		Type: scenario.Bool, Default: "true", Draw: []string{"true", "true", "false"},
	},
	{
		Name: "hold", Doc: "a node that knows no leader holds requests until it does, as Node.Propose would; otherwise it refuses them",
		Type: scenario.Bool, Default: "true", Draw: []string{"true", "true", "false"},
	},
	{
		Name: "max-append-bytes", Doc: "Config.MaxSizePerMsg; 0 is one entry per append",
		Type: scenario.Int, Default: "4096", Draw: []string{"0", "0", "64", "4096", "4096"},
	},
	{
		Name: "max-inflight", Doc: "Config.MaxInflightMsgs: most unanswered appends to one follower",
		Type: scenario.Int, Min: 1, Default: "256", Draw: []string{"1", "2", "256", "256"},
	},
	{
		Name: "max-inflight-bytes", Doc: "Config.MaxInflightBytes, at least max-append-bytes; 0 is no limit",
		Type: scenario.Int, Default: "0", Draw: []string{"0", "0", "0", "0", "64"},
	},
	{
		Name: "max-apply-bytes", Doc: "Config.MaxCommittedSizePerReady; 1 is one entry at a time",
		Type: scenario.Int, Min: 1, Default: "4096", Draw: []string{"1", "64", "4096", "4096"},
	},
	{
		Name: "max-uncommitted-bytes", Doc: "Config.MaxUncommittedEntriesSize, past which a leader drops proposals; 0 is no limit",
		Type: scenario.Int, Default: "0", Draw: []string{"0", "0", "0", "0", "32"},
	},
	{
		Name: "snapshot-interval", Doc: "applied entries between snapshots; 0 takes none",
		Type: scenario.Int, Default: "0", Draw: []string{"0", "0", "0", "2", "5", "12"},
	},
	{
		Name: "snapshot-trailing", Doc: "applied entries that compaction leaves in the log",
		Type: scenario.Int, Default: "0", Draw: []string{"0", "0", "1", "4"},
	},
	{
		Name: "conf-change", Doc: "the entry for a change of one node: ConfChangeV2 or the older ConfChange",
		Choices: []string{"v2", "v1"}, Default: "v2", Draw: []string{"v2", "v1"},
	},
	{
		Name: "min-voters", Doc: "the host refuses a change that would shrink the cluster below so many voters",
		Type: scenario.Int, Min: 1, Default: "1",
	},
	{
		Name: "auto-leave", Doc: "the library leaves a joint configuration by itself; otherwise the host proposes that after a while",
		Type: scenario.Bool, Default: "true", Draw: []string{"true", "true", "false"},
	},
	{
		Name: "storage",
		Doc: "each Ready is handled at once (sync), or with input between store, apply and Advance (staged), " +
			"or by AsyncStorageWrites (async)",
		Choices: []string{"sync", "staged", "async"}, Default: "sync", Draw: []string{"sync", "sync", "staged", "async"},
	},
	{
		Name: "ready-delay", Doc: "longest that input gathers before the host asks for a Ready",
		Type: scenario.Duration, Default: "0s", Draw: []string{"0s", "0s", "0s", "0s", "8ms"},
	},
	{
		Name: "append-delay", Doc: "longest that a write waits for the append thread, unless storage is sync",
		Type: scenario.Duration, Default: "0s", Draw: []string{"0s", "4ms", "25ms"},
	},
	{
		Name: "apply-delay", Doc: "longest that committed entries wait for the apply thread, unless storage is sync",
		Type: scenario.Duration, Default: "0s", Draw: []string{"0s", "4ms", "40ms"},
	},
	{
		Name: "early-send", Doc: "a leader sends entries while it stores them, as it always does if storage is async",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "true"},
	},
	{
		Name: "early-advance", Doc: "with staged storage, call Advance before ordinary entries are applied",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "true"},
	},
}
