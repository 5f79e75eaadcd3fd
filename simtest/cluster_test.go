package simtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/targets/raft"
	"github.com/quorumsim/quorumsim/workload"
)

// A stand is a test whose failure can be looked at.
type stand struct {
	name, failure string
	cleanups      []func()
}

func (s *stand) Name() string        { return s.name }
func (s *stand) Helper()             {}
func (s *stand) Cleanup(f func())    { s.cleanups = append(s.cleanups, f) }
func (s *stand) Failed() bool        { return s.failure != "" }
func (s *stand) Logf(string, ...any) {}

func (s *stand) Fatalf(format string, args ...any) {
	s.failure += fmt.Sprintf(format, args...)
	panic(s)
}

// failureOf runs a test with its cleanups, and returns what it failed with.
func failureOf(name string, test func(simtest.TB)) string {
	s := &stand{name: name}
	guarded := func(f func()) {
		defer func() {
			if r := recover(); r != nil && r != s {
				panic(r)
			}
		}()
		f()
	}
	guarded(func() { test(s) })
	for _, f := range s.cleanups {
		guarded(f)
	}
	return s.failure
}

func TestAScriptIsAScenario(t *testing.T) {
	t.Parallel()
	c := simtest.NewCluster(t, raft.Target, nil)
	assert.Zero(t, c.Leader())
	first := c.WaitForLeader()
	c.Put("x", "1")

	crash := c.Crash(first)
	assert.Nil(t, c.Node(first))
	assert.Zero(t, c.Leader())
	second := c.WaitForLeader()
	assert.NotEqual(t, first, second)

	c.Pause(second)
	write := c.Submit(workload.Op{Client: sim.ClientID(2), Do: "put", Key: "x", Value: "2"})
	began := c.Now()
	assert.False(t, c.RunUntil(time.Second, func() bool { _, returned := write.Result(); return returned }))
	assert.Equal(t, time.Second, c.Now()-began)

	c.Heal(crash)
	assert.NotNil(t, c.Node(first))
	write.Wait()
	c.Partition(first)
	c.Inject(faults.Fault{Do: "drop", Message: "AppendEntries"})
	c.Heal()
	assert.Equal(t, "2", c.Get("x"))

	driven := c.Finish()
	_, saved, err := scenario.Parse("saved", scenario.Marshal(raft.Target, c.Scenario()), raft.Target)
	require.NoError(t, err)
	assert.Len(t, saved.Faults, 4)
	assert.Equal(t, driven.Fingerprint, simtest.Run(t, raft.Target, saved).Fingerprint)
}

func TestTheHistoryIsCheckedUnasked(t *testing.T) {
	failure := failureOf(t.Name(), func(t simtest.TB) {
		s := scenario.New(raft.Target)
		s.Options = map[string]string{"reads": "local"}
		c := simtest.NewCluster(t, raft.Target, s)
		old := c.WaitForLeader()
		c.Isolate(old)
		c.Put("x", "1")
		c.Submit(workload.Op{To: old, Do: "get", Key: "x"}).Wait()
	})
	assert.Contains(t, failure, "FAIL linearizability")
	assert.Contains(t, failure, "do: isolate")
}

func TestABrokenPromiseFailsAtOnce(t *testing.T) {
	target, wentOn := *raft.Target, false
	target.Invariants = []scenario.Invariant{{Name: "all-up", Check: func(nodes []sim.Node) error {
		if nodes[1] == nil {
			return fmt.Errorf("%s is down", sim.ID(1))
		}
		return nil
	}}}
	failure := failureOf(t.Name(), func(t simtest.TB) {
		c := simtest.NewCluster(t, &target, nil)
		c.Crash(1)
		c.RunFor(time.Second)
		wentOn = true
	})
	assert.Contains(t, failure, "FAIL all-up: n1 is down")
	assert.False(t, wentOn)
}

func TestMisuseOfACluster(t *testing.T) {
	for want, misuse := range map[string]func(*simtest.Cluster){
		"there is no n9":           func(c *simtest.Cluster) { c.Crash(9) },
		"a fault needs nodes":      func(c *simtest.Cluster) { c.Isolate(c.Leader()) },
		`did you mean "partition"`: func(c *simtest.Cluster) { c.Inject(faults.Fault{Do: "partion"}) },
		"unknown operation":        func(c *simtest.Cluster) { c.Submit(workload.Op{Do: "delete"}) },
		"has no n4":                func(c *simtest.Cluster) { c.Node(4) },
		"cannot run for -1s":       func(c *simtest.Cluster) { c.RunFor(-time.Second) },
		"can be healed":            func(c *simtest.Cluster) { f := c.Crash(1); c.Heal(f, f) },
		"the cluster is finished":  func(c *simtest.Cluster) { c.Finish(); c.Crash(1) },
		"no new leader":            func(c *simtest.Cluster) { c.Crash(1, 2); c.WaitForLeader() },
		"has not returned":         func(c *simtest.Cluster) { c.Crash(1, 2); c.Get("x") },
	} {
		assert.Contains(t, failureOf(t.Name(), func(t simtest.TB) { misuse(simtest.NewCluster(t, raft.Target, nil)) }), want)
	}
}

// numb is a node that takes no input.
type numb struct{}

func (numb) Receive(sim.ID, any) {}
func (numb) Timer(int)           {}

func TestProgressIsCheckedUnasked(t *testing.T) {
	neverRecovers := *raft.Target
	neverRecovers.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := raft.Target.Setup(c)
		start := system.Start
		system.CatchUp = false
		system.Start = func(env *sim.Env) sim.Node {
			if env.Now() > 0 {
				return numb{}
			}
			return start(env)
		}
		return system, err
	}
	script := func(target *scenario.Target) string {
		return failureOf(t.Name(), func(t simtest.TB) {
			c := simtest.NewCluster(t, target, nil)
			c.Put("x", "1")
			c.Crash(1, 2, 3)
		})
	}
	assert.Empty(t, script(raft.Target))
	assert.Contains(t, script(&neverRecovers), "FAIL liveness")
}

func TestARunThatServesNobodyIsNoPass(t *testing.T) {
	s := scenario.New(raft.Target)
	s.Faults = []faults.Fault{{Do: "crash", Node: faults.All, For: sim.Forever}}
	failure := failureOf(t.Name(), func(t simtest.TB) { simtest.Run(t, raft.Target, s) })
	assert.Contains(t, failure, "UNKNOWN: no operation completed")
	assert.Contains(t, failure, "liveness was not judged: faults that never end disturb every honest node")
}
