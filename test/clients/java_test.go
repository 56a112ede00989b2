//go:build stack

package clients

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// building keeps two Mavens from writing one target folder, or one file of the local repository.
var building sync.Mutex

// build compiles a Maven project, in which a warning is an error, and returns its class path.
func build(t *testing.T, project string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	dir := filepath.Join(cluster.Root(), project)
	listing := filepath.Join(t.TempDir(), "classpath")
	cmd := exec.CommandContext(t.Context(), "mvn", "--batch-mode", "--quiet", "compile", "dependency:build-classpath",
		"-Dmdep.outputFile="+listing)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "MAVEN_OPTS="+os.Getenv("MAVEN_OPTS")+" -XX:TieredStopAtLevel=1")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "Maven could not build %s:\n%s", project, output)
	jars, err := os.ReadFile(listing)
	require.NoError(t, err)
	return filepath.Join(dir, "target", "classes") + string(os.PathListSeparator) + string(jars)
}

// A jvm is a Java process. It is killed when the test ends.
type jvm struct {
	t       *testing.T
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// startJava runs a class, which sees env and none of the SPRING_* or SLUICE_* variables of the test's own process.
func startJava(t *testing.T, classpath string, env []string, classAndArgs ...string) *jvm {
	t.Helper()
	j := &jvm{t: t, logPath: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(j.logPath)
	require.NoError(t, err)
	defer log.Close()
	options := []string{"-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classpath}
	j.cmd = exec.CommandContext(t.Context(), "java", append(options, classAndArgs...)...)
	j.cmd.Dir = t.TempDir()
	j.cmd.Stdout, j.cmd.Stderr = log, log
	j.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SPRING_") || strings.HasPrefix(v, "SLUICE_")
	}), env...)
	require.NoError(t, j.cmd.Start())
	go func() {
		_ = j.cmd.Wait() // finish reads the status
		close(j.exited)
	}()
	t.Cleanup(func() {
		<-j.exited
		if t.Failed() {
			text := j.log()
			t.Logf("the end of the log of %s:\n%s", classAndArgs[0], text[max(len(text)-6000, 0):])
		}
	})
	return j
}

func (j *jvm) log() string {
	text, err := os.ReadFile(j.logPath)
	require.NoError(j.t, err)
	return string(text)
}

// await polls until holds says yes, and fails at once if the process ends.
func (j *jvm) await(what string, holds func() bool) {
	j.t.Helper()
	wait.Until(j.t, what, func() bool {
		if holds() {
			return true
		}
		select {
		case <-j.exited:
			j.t.Fatalf("Java ended before %s", what)
		default:
		}
		return false
	})
}

// finish waits for the process to end well.
func (j *jvm) finish() {
	j.t.Helper()
	select {
	case <-j.exited:
	case <-time.After(2 * wait.Patience):
		j.t.Fatal("Java did not end")
	}
	require.True(j.t, j.cmd.ProcessState.Success())
}

// page returns the body of a 200, or else nothing.
func page(url string) string {
	answer, err := fetch(url, nil)
	if err != nil || answer.status != http.StatusOK {
		return ""
	}
	return answer.body
}
