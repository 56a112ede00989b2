//go:build stack

package clients

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
)

func TestAnEnvFileReadsAlikeEverywhereOrNamesTheKey(t *testing.T) {
	t.Parallel()
	g, _ := newGenerator(t, 3)
	pieces := []string{"a", "d", "n", " ", "'", `"`, `\`, "$", "${HOME}", "`", "#", "\n", "\r", "é", "=", "5"}
	var items []events.ResolvedItem
	for i := range 2000 {
		item := events.ResolvedItem{Key: fmt.Sprint("K", i)}
		for range g.IntN(5) {
			item.Value += pieces[g.IntN(len(pieces))]
		}
		if render.OnlyForShells([]events.ResolvedItem{item}).Count == 0 {
			items = append(items, item)
		}
	}
	require.Greater(t, len(items), 1000, "too many are named")
	var text strings.Builder
	require.NoError(t, render.Write(&text, render.Env, items))
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"a.env": text.String()})

	const show = "console.log(JSON.stringify(process.env))"
	for _, argv := range [][]string{
		{"sh", "-c", `set -a; . ./a.env; exec node -e "$0"`, show},
		{"node", "--env-file=a.env", "-e", show},
		{"/usr/bin/python3", "-c", "import dotenv, json; print(json.dumps(dotenv.dotenv_values('a.env')))"},
	} {
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Dir, cmd.Stderr = dir, t.Output()
		output, err := cmd.Output()
		require.NoError(t, err, argv[0])
		var got map[string]string
		require.NoError(t, json.Unmarshal(output, &got))
		for _, item := range items {
			require.Equal(t, item.Value, got[item.Key], argv[0])
		}
	}
}
