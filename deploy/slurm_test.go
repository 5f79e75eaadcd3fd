//go:build unix

package deploy_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A cluster is a private Slurm of two nodes on loopback, with its own configuration, key, socket and ports.
type cluster struct {
	t   *testing.T
	dir string
	env []string
}

// A requeued job waits for cred_expire, which cannot be less than 5 seconds.
const slurmConf = `ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={port}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={dir}/munge.socket,cred_expire=5
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/linear
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/%n
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/%n.pid
NodeName=one NodeHostname={host} NodeAddr={address} Port={port} CPUs=1
NodeName=two NodeHostname={host} NodeAddr={address} Port={port} CPUs=1
PartitionName=all Nodes=one,two Default=YES State=UP
`

func skipUnlessCI(t *testing.T, reason string) {
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// program finds one of Slurm's, also where only root's PATH looks.
func program(t *testing.T, name string) string {
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	skipUnlessCI(t, name+" is missing; install slurmctld, slurmd, slurm-client and munge")
	return ""
}

func startCluster(t *testing.T) *cluster {
	munged, slurmctld, slurmd := program(t, "munged"), program(t, "slurmctld"), program(t, "slurmd")
	program(t, "sbatch")
	// The daemons listen wherever the host's name points.
	host, err := os.Hostname()
	require.NoError(t, err)
	address, err := net.ResolveIPAddr("ip4", host)
	if err != nil || !address.IP.IsLoopback() {
		skipUnlessCI(t, "the host name "+host+" does not resolve to a loopback address; map it to 127.0.0.1 in /etc/hosts")
	}
	me, err := user.Current()
	require.NoError(t, err)

	c := &cluster{t: t, dir: t.TempDir()}
	c.env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SLURM") || strings.HasPrefix(v, "SBATCH_") || strings.HasPrefix(v, "SCANCEL_")
	})
	c.env = append(c.env, "SLURM_CONF="+c.path("slurm.conf"))
	host, _, _ = strings.Cut(host, ".")
	conf := strings.NewReplacer("{host}", host, "{address}", address.String(), "{user}", me.Username, "{dir}", c.dir).Replace(slurmConf)
	c.write("slurm.conf", withFreePorts(t, conf, address.IP))
	c.write("munge.key", rand.Text()+rand.Text())

	// With --force, munged accepts a socket in a folder that only this user can enter.
	c.daemon(munged, "--foreground", "--force", "--socket="+c.path("munge.socket"), "--key-file="+c.path("munge.key"),
		"--pid-file="+c.path("munged.pid"), "--seed-file="+c.path("munged.seed"))
	await(t, "munged listens", func() bool {
		_, err := os.Stat(c.path("munge.socket"))
		return err == nil
	})
	c.daemon(slurmctld, "-D", "-c", "-i")
	c.daemon(slurmd, "-D", "-N", "one")
	c.daemon(slurmd, "-D", "-N", "two")
	t.Cleanup(func() { _ = c.command("scancel", "--partition=all", "--signal=KILL", "--full").Run() })
	return c
}

func withFreePorts(t *testing.T, conf string, ip net.IP) string {
	for strings.Contains(conf, "{port}") {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: ip})
		require.NoError(t, err)
		defer listener.Close()
		conf = strings.Replace(conf, "{port}", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), 1)
	}
	return conf
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) write(name, content string) {
	require.NoError(c.t, os.WriteFile(c.path(name), []byte(content), 0o700))
}

func (c *cluster) read(name string) string {
	data, _ := os.ReadFile(c.path(name))
	return string(data)
}

func (c *cluster) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Env, command.Dir = c.env, c.dir
	return command
}

func (c *cluster) daemon(name string, args ...string) {
	log, err := os.CreateTemp(c.dir, "daemon-*.log")
	require.NoError(c.t, err)
	defer log.Close()
	command := c.command(name, args...)
	command.Stdout, command.Stderr = log, log
	require.NoError(c.t, command.Start())
	c.t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		if c.t.Failed() {
			c.t.Logf("%s:\n%s", command, c.read(filepath.Base(log.Name())))
		}
	})
}

func (c *cluster) show(job string) string {
	out, _ := c.command("scontrol", "show", "job", job).CombinedOutput()
	return string(out)
}

// wrapper makes the first life of task 1 slow, and tells its process id. It notes each task's node.
const wrapper = `#!/bin/sh
[ "$1" = fuzz ] && echo "$SLURMD_NODENAME" >>nodes
if [ "${SLURM_ARRAY_TASK_ID:-}" = 1 ] && [ "${SLURM_RESTART_COUNT:-0}" = 0 ]; then
	echo $$ >victim
	export ` + slowVariable + `=worker
fi
exec simrun "$@"
`

func TestSlurm(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	c.write("wrapper", wrapper)
	c.env = append(c.env, "SIMRUN="+c.path("wrapper"))
	await(t, "both nodes are idle", func() bool {
		out, _ := c.command("sinfo", "--noheader", "--format=%D %T").Output()
		return string(out) == "2 idle\n"
	})
	submit, err := filepath.Abs("slurm/submit.sh")
	require.NoError(t, err)
	out, err := c.command(submit, append([]string{"2", "a 100% campaign"}, campaign...)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	array, merge, _ := strings.Cut(strings.TrimSpace(string(out)), " ")

	dir := c.path("a 100% campaign")
	await(t, "task 1 has recorded some runs", func() bool { return recorded(dir) > 0 })
	require.NoError(t, syscall.Kill(pidIn(t, c.path("victim")), syscall.SIGKILL))
	require.Less(t, recorded(dir), seedsPerShard)

	require.Eventually(t, func() bool { return strings.Contains(c.show(merge), "JobState=FAILED") }, 90*time.Second, time.Second/2)
	require.Contains(t, c.show(merge), "ExitCode=1:0")
	require.Regexp(t, `(?s)JobState=COMPLETED.*Restarts=1`, c.show(array+"_1"))
	require.Subset(t, strings.Fields(c.read("nodes")), []string{"one", "two"})
	require.Contains(t, c.read("a 100% campaign/merge.log"), "FAIL raft: 240 runs from seed 1")
	requireSameAsOneMachine(t, dir)
}
