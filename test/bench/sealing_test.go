//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestSealing gives each import new processes and an empty database. The two kinds take turns.
func TestSealing(t *testing.T) {
	const rows, inTheClear, sealed = 100_000, "100,000 rows, a tenth secret: no key", "100,000 rows, a tenth secret: sealed"
	var text strings.Builder
	text.WriteString("app,env,key,value,secret\n")
	for i := range rows {
		fmt.Fprintf(&text, "app-%03d,prod,service.pool.key%06d,value-%d-%x,%t\n", i/perNamespace, i, i, i*2654435761, i%10 == 0)
	}
	file := filepath.Join(t.TempDir(), "secrets.csv")
	require.NoError(t, os.WriteFile(file, []byte(text.String()), 0o600))
	got := newSamples(t)
	for range 2 * *repeats {
		for name, key := range map[string]string{inTheClear: "", sealed: "base64key://" + strings.Repeat("A", 43) + "="} {
			t.Run("import", func(t *testing.T) {
				s := startSluice(t, "SLUICE_SECRETS_KEY="+key)
				quiet(t, s.db)
				got.time(name, s.load(file, rows, rows/perNamespace))
			})
		}
	}
	atMost("Sealed import, over the same with no key", got.ratio(sealed, inTheClear), 1.1)
}
