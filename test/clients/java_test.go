//go:build stack

package clients

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

// building keeps two Mavens from writing one target folder, or one file of the local repository.
var building sync.Mutex

// build compiles a Maven project, in which a warning is an error, and returns its class path.
func build(t *testing.T, project string, options ...string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	dir := filepath.Join(cluster.Root(), project)
	listing := filepath.Join(t.TempDir(), "classpath")
	cmd := exec.CommandContext(t.Context(), "mvn",
		append(options, "--batch-mode", "--quiet", "compile", "dependency:build-classpath", "-Dmdep.outputFile="+listing)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "MAVEN_OPTS="+os.Getenv("MAVEN_OPTS")+" -XX:TieredStopAtLevel=1")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "Maven could not build %s:\n%s", project, output)
	jars, err := os.ReadFile(listing)
	require.NoError(t, err)
	return filepath.Join(dir, "target", "classes") + string(os.PathListSeparator) + string(jars)
}

// startJava runs a class, with a home folder of its own.
func startJava(t *testing.T, classpath string, env []string, classAndArgs ...string) *process {
	t.Helper()
	options := []string{"-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Duser.home=" + t.TempDir(), "-cp", classpath}
	return startProcess(t, env, "java", append(options, classAndArgs...)...)
}

// page returns the body of a 200, or else nothing.
func page(url string) string {
	answer, err := fetch(url, nil)
	if err != nil || answer.status != http.StatusOK {
		return ""
	}
	return answer.body
}
