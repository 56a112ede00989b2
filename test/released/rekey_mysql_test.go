//go:build stack

package released

import (
	"database/sql"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/keytest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

func TestAReleasedMySQLBackupIsSealedByItselfAndMovedToVaultWhileServing(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format string) {
		f, vault := unpackMySQL(t, format), stacktest.StartVault(t)
		keyless := f.Command("serve", "--listen", "127.0.0.1:0")
		keyless.Env = append(keyless.Env, "SLUICE_SECRETS_KEY=")
		said, err := keyless.CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(said), "openssl rand")

		server := f.Start("")
		wait.Until(t, "the files are sealed, which comes last", func() bool { return secretsUnder(t, f.Blobs()) == nil })
		db, err := sql.Open("mysql", f.DSN)
		require.NoError(t, err)
		defer db.Close()
		var values string
		require.NoError(t, db.QueryRow("SELECT GROUP_CONCAT(value) FROM versions WHERE k IN ('db.password', 'smtp.login', 'tax.rate')").Scan(&values))
		require.Contains(t, values, "0.20")
		for _, secret := range storedSecrets {
			require.NotContains(t, values, secret)
		}

		f.Env = append(slices.Concat(f.Env, vault.Env), "SLUICE_SECRETS_KEY=hashivault://sluice", "SLUICE_SECRETS_OLD_KEY="+keytest.Master)
		require.Contains(t, mustRun(t, f.Cluster, "rekey"), "Moved to the new master key")
		item, err := server.Admin.Item(t.Context(), "billing", "prod", "db.password", revealed)
		require.NoError(t, err)
		require.Equal(t, "second-password", *item.Value)
		require.Zero(t, server.Stop())

		f.Env = append(f.Env, "SLUICE_SECRETS_OLD_KEY=")
		exercise(t, f)
		vault.Stop()
		_, stderr, status := f.Run("serve", "--listen", "127.0.0.1:0")
		require.Equal(t, 1, status)
		require.Contains(t, stderr, "check that its key service can be reached")
	})
}
