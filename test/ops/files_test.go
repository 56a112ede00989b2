package ops

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caarlos0/env/v11"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/cluster"
)

// deployed are the services that the manifests and the compose file run.
var deployed = append([]string{node.Reader}, node.Services...)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(cluster.Root(), path))
	require.NoError(t, err)
	return string(text)
}

func decode[T any](t *testing.T, path string) (v T) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(read(t, path)), &v))
	return v
}

type rule struct {
	Alert, Expr string
	Annotations map[string]string
}

func alertRules(t *testing.T) []rule {
	rules := decode[struct{ Groups []struct{ Rules []rule } }](t, "deploy/monitoring/alerts.yaml").Groups[0].Rules
	require.NotEmpty(t, rules)
	return rules
}

// requireKnown fails on a SLUICE_* variable that no setting reads, which a process would ignore.
func requireKnown(t *testing.T, environ []string) {
	t.Helper()
	fields, err := env.GetFieldParamsWithOptions(&settings.Settings{}, env.Options{Prefix: "SLUICE_"})
	require.NoError(t, err)
	known := []string{"SLUICE_CONFIG"}
	for _, f := range fields {
		known = append(known, f.Key)
	}
	for _, variable := range environ {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SLUICE_") {
			require.Contains(t, known, name)
		}
	}
}

func TestEveryAlertHasARunbookEntryAndATest(t *testing.T) {
	runbook, tests := read(t, "docs/runbook.md"), read(t, "deploy/monitoring/alerts_test.yaml")
	for _, r := range alertRules(t) {
		require.Equal(t, "docs/runbook.md#"+strings.ToLower(r.Alert), r.Annotations["runbook"])
		require.True(t, strings.Contains(runbook, "\n## "+r.Alert+"\n"), "docs/runbook.md has no entry for %s", r.Alert)
		require.True(t, strings.Contains(tests, "- alertname: "+r.Alert+"\n"), "alerts_test.yaml never has %s fire", r.Alert)
	}
}

func TestTheKubernetesRulesAreACopy(t *testing.T) {
	require.Equal(t, decode[any](t, "deploy/monitoring/alerts.yaml"),
		decode[struct{ Spec any }](t, "deploy/k8s/monitoring/rules.yaml").Spec, "run: make rules")
}

// secretsKey stands for the one that an operator gives.
const secretsKey = "base64key://MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="

func fromDotEnv(reference string) string {
	if strings.HasPrefix(reference, "SLUICE_SECRETS_KEY") {
		return secretsKey
	}
	return cluster.AdminToken
}

func TestTheComposeFileRunsEveryServiceWithValidSettings(t *testing.T) {
	compose := decode[struct {
		Services map[string]struct {
			Image       string
			Command     []string
			Environment map[string]string
		}
	}](t, "deploy/compose.yaml")
	var running []string
	for _, service := range compose.Services {
		if service.Image != "sluice:dev" {
			continue
		}
		var environ []string
		for name, value := range service.Environment {
			environ = append(environ, name+"="+os.Expand(value, fromDotEnv))
		}
		requireKnown(t, environ)
		s, err := settings.Load("", environ)
		require.NoError(t, err)
		require.NoError(t, s.Validate())
		require.Contains(t, environ, "SLUICE_SECRETS_KEY="+secretsKey)
		require.Equal(t, []string{"serve", "--only"}, service.Command[:2])
		running = append(running, strings.Split(service.Command[2], ",")...)
	}
	require.ElementsMatch(t, deployed, running)
}

func TestTheManualsSecretIsEnoughToStart(t *testing.T) {
	script := regexp.MustCompile(`(?s)cat >sluice.env (<<END\n.*?\nEND\n)`).FindStringSubmatch(read(t, "docs/deploy.md"))[1]
	secret, err := exec.Command("sh", "-c", "cat "+script).Output()
	require.NoError(t, err)
	s, err := settings.Load("", append(strings.Split(strings.TrimSpace(string(secret)), "\n"), "SLUICE_KAFKA_BROKERS=kafka:9092"))
	require.NoError(t, err)
	require.NoError(t, s.Validate())
	require.NotEmpty(t, s.Secrets.Key)
}
