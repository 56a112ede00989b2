package stacktest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Server names one of a stack's servers.
type Server string

// The servers of a stack.
const (
	MySQLServer Server = "mysql"
	KafkaServer Server = "kafka"
)

// Stack is a test's own MySQL and Kafka. Its methods fail the test, so call them from the test's goroutine.
type Stack struct {
	t        testing.TB
	script   string
	dir      string
	up       []string
	settings []string
	env      []string
	// ownDisks is true if its data is to be on file systems of their own.
	ownDisks bool
}

// Option changes the stack that Private starts.
type Option func(*Stack)

// Only starts one server instead of both.
func Only(server Server) Option {
	return func(s *Stack) { s.up = []string{"up", string(server)} }
}

// AdvertiseKafka sends Kafka's clients to this loopback port, where the test runs a proxy. The proxy's
// upstream is Getenv("STACK_KAFKA_DIRECT_BROKERS").
func AdvertiseKafka(port int) Option {
	return func(s *Stack) { s.settings = append(s.settings, fmt.Sprint("STACK_KAFKA_ADVERTISED_PORT=", port)) }
}

// Private starts a stack on free ports, in about ten seconds, from the servers that `make up` installed.
// It is stopped when the test ends, even if the test's process dies first.
func Private(t testing.TB, options ...Option) *Stack {
	t.Helper()
	Getenv(t, "STACK_TOOLS")
	module, err := exec.Command("go", "env", "GOMOD").Output()
	require.NoError(t, err, "find the checkout")

	s := &Stack{t: t, dir: t.TempDir(), up: []string{"up"}}
	s.script = filepath.Join(filepath.Dir(string(module)), "test", "stack", "stack.sh")
	s.settings = []string{"STACK_DIR=" + s.dir, "STACK_MYSQL=" + os.Getenv("STACK_MYSQL_SERVER"), "STACK_KAFKA_ADVERTISED_PORT="}
	for _, name := range []string{"MYSQL", "KAFKA", "KAFKA_CONTROLLER", "KAFKA_SECURE"} {
		s.settings = append(s.settings, fmt.Sprintf("STACK_%s_PORT=%d", name, FreePort(t)))
	}
	for _, option := range options {
		option(s)
	}

	// The reaper waits for its input to close, which a timeout or a crash of this process does too.
	reaper := s.command("bash", "-c", `trap "" INT HUP; read -r; "$0" kill kafka; "$0" kill mysql; rm -rf "$STACK_DIR"`, s.script)
	alive, err := reaper.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, reaper.Start())
	t.Cleanup(func() {
		alive.Close()
		require.NoError(t, reaper.Wait(), "stop the private stack")
	})

	if s.ownDisks {
		Mount(t, s.Data(MySQLServer))
		Mount(t, s.Data(KafkaServer))
	}
	s.run(s.up...)
	read := exec.Command("bash", "-c", `. "$0/env"; for name in ${!SLUICE_@} ${!STACK_@}; do echo "$name=${!name}"; done`, s.dir)
	read.Env = []string{}
	env, err := read.Output()
	require.NoError(t, err, "read the private stack's env file")
	s.env = strings.Split(strings.TrimSpace(string(env)), "\n")
	return s
}

// Stop shuts a server down in good order.
func (s *Stack) Stop(server Server) { s.t.Helper(); s.run("stop", string(server)) }

// Kill ends a server as a crash would.
func (s *Stack) Kill(server Server) { s.t.Helper(); s.run("kill", string(server)) }

// Start starts a server again, on the same ports and data, and waits until it is ready.
func (s *Stack) Start(server Server) { s.t.Helper(); s.run("start", string(server)) }

// CrashCommand is a command line that kills a server and starts it again. Two of them take turns.
func (s *Stack) CrashCommand(server Server) []string {
	return slices.Concat([]string{"flock", "--close", s.t.TempDir(), "env"}, s.settings,
		[]string{"sh", "-c", `"$0" kill "$1" && "$0" start "$1"`, s.script, string(server)})
}

// Process returns a running server's process, for a test that pauses it with a signal.
func (s *Stack) Process(server Server) *os.Process {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, string(server), "pid"))
	require.NoError(s.t, err, "%s is not running", server)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(s.t, err)
	process, err := os.FindProcess(pid)
	require.NoError(s.t, err)
	return process
}

// Data returns the folder of a server's data.
func (s *Stack) Data(server Server) string { return filepath.Join(s.dir, string(server), "data") }

// Log returns what a server has logged since it was last started.
func (s *Stack) Log(server Server) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, string(server), "log"))
	require.NoError(s.t, err)
	return string(text)
}

// Env returns the stack's env file as NAME=value entries, to append to a command's environment.
func (s *Stack) Env() []string { return slices.Clone(s.env) }

// Getenv returns one variable of Env, or "".
func (s *Stack) Getenv(name string) string {
	for _, entry := range s.env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// DSN names the stack's database, which starts empty.
func (s *Stack) DSN() string { return s.Getenv("SLUICE_MYSQL_DSN") }

// Brokers returns the stack's Kafka address.
func (s *Stack) Brokers() []string { return []string{s.Getenv("SLUICE_KAFKA_BROKERS")} }

func (s *Stack) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), s.settings...)
	return cmd
}

func (s *Stack) run(args ...string) {
	s.t.Helper()
	out, err := s.command(s.script, args...).CombinedOutput()
	require.NoError(s.t, err, "stack.sh %s:\n%s", strings.Join(args, " "), out)
}
