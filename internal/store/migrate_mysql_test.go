//go:build stack

package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// MySQL commits each statement by itself, so a kill can come between any of them and the record of its version.
func TestEveryMigrationCanBeRepeated(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.exec(r.ctx, "DELETE FROM "+versionTable))
	require.NoError(t, r.Migrate(r.ctx))
}
