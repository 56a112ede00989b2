package store

import (
	"io/fs"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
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

func TestRollbacksFromBeforeTheirTableAreFound(t *testing.T) {
	t.Parallel()
	s, err := newDatabase(t)()
	require.NoError(t, err)
	defer s.Close()
	dialect, dir := goose.DialectSQLite3, "migrations/sqlite"
	if s.mysql != nil {
		dialect, dir = goose.DialectMySQL, "migrations/mysql"
	}
	files, err := fs.Sub(migrations, dir)
	require.NoError(t, err)
	provider, err := goose.NewProvider(dialect, s.writer, files, goose.WithTableName(versionTable))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 3)
	require.NoError(t, err)
	for id, status := range map[string]events.Status{"published": events.Success, "failed": events.Failed} {
		require.NoError(t, s.direct().exec(t.Context(), `INSERT INTO imports
			(id, kind, status, phase, operator, sender, dry_run, large, spec, result, created_at, phase_at)
			VALUES (?, 'rollback', ?, 'done', 'ann', '', 0, 0, ?, '{}', 1, 1)`, id, status, `{"parentId": "parent-of-`+id+`"}`))
	}

	require.NoError(t, s.Migrate(t.Context()))
	for parent, want := range map[string]string{"parent-of-published": "published", "parent-of-failed": ""} {
		got, err := s.RolledBackBy(t.Context(), &Import{ID: parent, Status: events.Success})
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}
