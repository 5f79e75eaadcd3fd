package machine

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/files"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/internal/engine/streams"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
)

// A machine is a [sim.Node] in each of its node's lives, and the [kernel.Machine] below them.
type machine struct {
	cluster *Cluster
	node    *kernel.Instance
	disk    *files.Disk // nil if the next start is on a new one
	stack   *streams.Stack
	client  *client // if it is one

	clockOffset time.Duration // no two real clocks agree to the nanosecond, and programs take seeds from them
	starts      int
	admission   int    // the one that its disk is from
	damage      string // what has been done to its synced data, until the trace has it
	damaged     bool

	life
}

// A life is what belongs to one process.
type life struct {
	process     *process.Process // nil until it has started
	inbox       []frame.Frame
	stepping    bool
	breakages   []*kernel.DiskFault // that the process has been told of
	preemptions []*preemption       // in force
	preemption  *preemption         // that the process has been told of
	terminating bool
	mayExit     bool
	gaveUp      bool
	launchedAt  time.Duration
	awaitsInput bool
	hasRead     bool // some of its input
	output
}

// The timers. A client's first is the built-in client's own.
const (
	stepTimer = iota + 1
	launchTimer
	healthTimer
)

const (
	longestLaunch = 2 * time.Millisecond
	longestOffset = time.Millisecond
)

func (c *Cluster) machineOf(node *kernel.Instance) *machine {
	if m, made := node.Machine.(*machine); made {
		return m
	}
	m := &machine{cluster: c, node: node, clockOffset: time.Duration(node.Rand().Uint64N(uint64(longestOffset)))}
	m.stack = streams.New(node, m.put)
	node.Machine = m
	return m
}

func (m *machine) powerOn() {
	m.stack.PowerOn()
	if m.damage != "" {
		m.node.Notice(trace.Damaged, m.damage)
		m.damage = ""
	}
	m.launchSoon()
}

func (m *machine) launchSoon() {
	untilItsTurn := max(m.cluster.turnOf(m.node.ID())-m.node.Sim().Now(), 0)
	m.node.SetTimer(launchTimer, untilItsTurn+m.node.Rand().Between(0, longestLaunch))
}

func (m *machine) Timer(id int) {
	switch id {
	case stepTimer:
		m.step()
	case launchTimer:
		m.launch()
	case healthTimer:
		m.node.Exit()
	default:
		m.client.builtIn.Timer(id)
	}
}

func (m *machine) date() time.Duration {
	return time.Duration(m.cluster.Date.UnixNano()) + m.clockOffset + m.node.Now()
}

// launch starts the process, unless the node is no member.
func (m *machine) launch() {
	c, id := m.cluster, m.node.ID()
	commandFor := c.Node
	switch {
	case m.process != nil:
		return
	case id.IsClient():
		commandFor = c.Client
	case !c.members.Has(id):
		return
	}
	place := c.placeOf(id)
	command, err := commandFor(place)
	if err == nil {
		m.starts++
		spec := process.Spec{Path: command.Path, Args: command.Args, Env: withDefaults(command.Env), Origin: m.origin()}
		m.process, err = c.processes.Start(spec)
	}
	if err != nil {
		m.node.Fail(kernel.Failure{Undecided: true, Value: fmt.Sprintf("%s: %v", id, err)})
		return
	}
	if m.disk == nil || m.admission != c.admissions[id] {
		m.disk, m.admission, m.damaged = files.New(c.Ext4), c.admissions[id], false
		m.disk.Preload(command.Files, int64(m.date()))
	}
	m.process.Put(&frame.Frame{
		Kind: frame.Boot, ID: int64(m.node.Rand().Uint64()), A: int64(streams.IP(id)), B: int64(place.Nodes),
		Name: id.String(), Data: []byte(strings.Join(c.Refused, " ")),
	})
	for change := range m.disk.Image {
		m.process.Put(new(change.Frame()))
	}
	m.launchedAt = m.node.Now()
	m.stack.Run()
	m.step()
}

// withDefaults adds the usual variables, which a command's own override.
func withDefaults(env []string) []string {
	return slices.Concat([]string{"HOME=/node", "TMPDIR=/node", "TZ=UTC", "USER=root"}, env)
}

// seedsPerOrigin is how many seeds in a row give a program's initialisers the same random numbers, and so share templates.
const seedsPerOrigin = 64

// origin differs between machines, and its date rises from each start to the next. That date is a day too early,
// since a template's initialisers run before it is known when they will be needed.
func (m *machine) origin() process.Origin {
	dice := sim.NewRand(m.cluster.Config.Seed/seedsPerOrigin, m.node.Key(), uint64(m.starts))
	sinceYesterday := time.Duration(m.starts)*time.Second + time.Duration(dice.Uint64N(uint64(time.Millisecond)))
	return process.Origin{Seed: dice.Uint64(), Date: time.Duration(m.cluster.Date.UnixNano()) - 24*time.Hour + sinceYesterday}
}

// put queues an input for the process, and sees to it that a step follows.
func (m *machine) put(f frame.Frame) {
	m.inbox = append(m.inbox, f)
	if !m.stepping && m.process != nil {
		m.node.SetTimer(stepTimer, 0)
	}
}

func (m *machine) Receive(_ sim.ID, message any) {
	m.stepping = true
	m.stack.Receive(message)
	m.stepping = false
	if len(m.inbox) > 0 {
		m.step()
	}
}

// Terminate implements [faults.Terminator].
func (m *machine) Terminate() {
	m.terminating = true
	if m.process == nil {
		m.node.Crash(kernel.KeepAll)
		return
	}
	m.inbox = append(m.inbox, frame.Frame{Kind: frame.Signal, A: int64(syscall.SIGTERM)})
	m.step()
}

// Stop implements [sim.Stopper].
func (m *machine) Stop() {
	if m.process != nil {
		m.process.Stop()
	}
	m.life = life{}
}

func (m *machine) Missed(message any) { m.stack.Receive(message) }

func (m *machine) Crashed(loss kernel.Loss, dice *sim.Rand) (lost uint64, words string) {
	if loss == kernel.KeepAll {
		m.stack.Kill(dice)
	} else {
		m.stack.PowerOff()
	}
	var taken files.Loss
	switch {
	case m.disk == nil || loss == kernel.LoseDisk:
		m.disk = nil
		return 0, ""
	case loss == kernel.LoseAll:
		taken = m.disk.PowerOff(nil)
	case loss == kernel.Tear:
		taken = m.disk.PowerOff(dice)
	}
	m.disk.Reopen()
	return uint64(taken.Changes), taken.String()
}

func (m *machine) Corrupt(pattern string, dice *sim.Rand) {
	if m.disk == nil {
		return
	}
	if path, offset, found := m.disk.Flip(pattern, dice); found {
		m.damage, m.damaged = fmt.Sprintf("a bit flipped in byte %d of %s", offset, path), true
	}
}
