package apollo

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
)

func TestBadKeysAreAllNamedWithoutTheirSecrets(t *testing.T) {
	t.Setenv("GOOD", "hunter2-hunter2-hunter2")
	t.Setenv("SHORT", "hunter2")
	_, err := LoadKeys([]auth.Principal{
		{Name: "a", ApolloSecrets: []string{"env:GOOD", "env:SHORT", "hunter2", "file:" + t.TempDir() + "/missing"}},
		{Name: "b", ApolloSecrets: []string{"env:GOOD"}},
	})
	for _, fault := range []string{"[1] names env:SHORT", "[2] must be env:NAME", "[3] cannot be read", "(b): apolloSecrets[0] is used twice"} {
		require.ErrorContains(t, err, fault)
	}
	require.NotContains(t, err.Error(), "hunter2")
}
