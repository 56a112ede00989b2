package cluster

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// Process is one `sluice serve`. It keeps its port and its log across restarts.
// Its methods are for one goroutine at a time.
type Process struct {
	Services string
	URL      string
	// Admin calls the process's API as the admin.
	Admin *client.Client

	cluster *Cluster
	logPath string
	env     []string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// Start runs services, such as "ingest,exporter", or with "" all of them, and waits
// until the process is ready. It is killed when the test ends.
func (c *Cluster) Start(services string, env ...string) *Process {
	c.t.Helper()
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(c.t))
	p := &Process{Services: services, URL: "http://" + address, cluster: c, env: append([]string{"SLUICE_LISTEN=" + address}, env...)}
	p.logPath = filepath.Join(c.Dir, strings.ReplaceAll(services+"-"+address, ":", "-")+".log")
	var err error
	p.Admin, err = client.New(p.URL, AdminToken)
	require.NoError(c.t, err)
	p.Launch()
	c.t.Cleanup(func() {
		p.Kill()
		if c.t.Failed() {
			log := p.Log()
			c.t.Logf("the end of the log of %s at %s:\n%s", services, address, log[max(len(log)-3000, 0):])
		}
	})
	p.AwaitReady()
	return p
}

// Launch starts the process again once it has ended, with variables for this run alone.
func (p *Process) Launch(env ...string) {
	t := p.cluster.t
	t.Helper()
	log, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	defer log.Close()
	cmd := p.cluster.Command("serve")
	exited := make(chan struct{})
	if p.Services != "" {
		cmd.Args = append(cmd.Args, "--only", p.Services)
	}
	cmd.Env = append(cmd.Env, p.env...)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	p.cmd = cmd
	p.exited = exited
	go func() { _ = cmd.Wait(); close(exited) }()
}

// AwaitReady waits for /readyz.
func (p *Process) AwaitReady() {
	t := p.cluster.t
	t.Helper()
	probe := http.Client{Timeout: 5 * time.Second}
	wait.Until(t, p.Services+" is ready", func() bool {
		select {
		case <-p.exited:
			t.Fatalf("%s ended before it was ready:\n%s", p.Services, p.Log())
		default:
		}
		response, err := probe.Get(p.URL + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// Pid is the id of the latest run.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Signal signals the process, if it is running.
func (p *Process) Signal(s os.Signal) { _ = p.cmd.Process.Signal(s) }

// Exited closes when the latest run ends.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the process to end, and returns its exit status.
func (p *Process) Wait() int {
	p.cluster.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(time.Minute):
		p.cluster.t.Fatalf("%s did not end within a minute", p.Services)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Kill ends the process as a crash would.
func (p *Process) Kill() { p.Signal(syscall.SIGKILL); p.Wait() }

// Stop sends SIGTERM, and returns the exit status.
func (p *Process) Stop() int { p.Signal(syscall.SIGTERM); return p.Wait() }

// Log returns all that the process has written, in every run.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	require.NoError(p.cluster.t, err)
	return string(text)
}
