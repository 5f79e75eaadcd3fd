package suite

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/tools/program"
)

// Commands are what scripts can do besides running programs, by name.
type Commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// Scripts runs the scripts in a folder. They have the command status, the go command, and the checkout in $CHECKOUT.
func Scripts(t *testing.T, dir string, more Commands) {
	commands := Commands{"status": status}
	maps.Copy(commands, more)
	shared := goSettings(t)
	testscript.Run(t, testscript.Params{Dir: dir, Cmds: commands, Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, shared...)
		env.Vars = append(env.Vars, ownCache(t.TempDir())...)
		env.Setenv("CHECKOUT", program.LibraryAround(".").Checkout)
		return nil
	}})
}

// OwnCache gives the rest of a test, and what it starts, an empty cache of quorumsim's. The go command keeps its own.
func OwnCache(t *testing.T) {
	for _, variable := range append(goSettings(t), ownCache(t.TempDir())...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// ownCache returns the variables that move the user's cache directory, on any system.
func ownCache(dir string) []string {
	variables := []string{"XDG_CACHE_HOME=" + dir, "LocalAppData=" + dir}
	if runtime.GOOS == "darwin" {
		variables = append(variables, "HOME="+dir)
	}
	return variables
}

// goSettings returns the variables with which the go command finds its caches and its proxy from any home, or none.
func goSettings(t *testing.T) (variables []string) {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOSUMDB", "GONOSUMDB").Output()
	require.NoError(t, err)
	var settings map[string]string
	require.NoError(t, json.Unmarshal(out, &settings))
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		settings[name] = os.Getenv(name)
	}
	for name, value := range settings {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// status runs a command and demands an exit status: status 2 simrun fuzz nothing.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
