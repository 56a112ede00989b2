package store

import (
	"testing"

	"github.com/pressly/goose/v3/database"
	"github.com/stretchr/testify/require"
)

func TestAMigrationKilledBeforeItsFirstVersionCarriesOn(t *testing.T) {
	t.Parallel()
	s, err := newDatabase(t)()
	require.NoError(t, err)
	defer s.Close()
	dialect := database.DialectSQLite3
	if s.mysql != nil {
		dialect = database.DialectMySQL
	}
	versions, err := database.NewStore(dialect, versionTable)
	require.NoError(t, err)
	require.NoError(t, versions.CreateVersionTable(t.Context(), s.writer))

	require.NoError(t, s.Migrate(t.Context()))
	require.NoError(t, s.checkSchema(t.Context()))
}
