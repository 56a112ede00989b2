//go:build stack

package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store"
)

// MySQL commits each statement by itself, so a kill can come between any of them and the record of its version.
func TestEveryMigrationCanBeRepeated(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.DB.Exec(r.ctx, "DELETE FROM "+store.VersionTable))
	require.NoError(t, r.Migrate(r.ctx))
}
