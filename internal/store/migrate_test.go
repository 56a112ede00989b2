package store_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

func TestAMigrationKilledBeforeItsFirstVersionCarriesOn(t *testing.T) {
	t.Parallel()
	s := newStore(t, newDatabase(t))
	dialect := database.DialectSQLite3
	if s.DB.MySQL != nil {
		dialect = database.DialectMySQL
	}
	versions, err := database.NewStore(dialect, store.VersionTable)
	require.NoError(t, err)
	require.NoError(t, versions.CreateVersionTable(t.Context(), s.DB.Writers))

	require.NoError(t, s.Migrate(t.Context()))
	require.NoError(t, store.CheckSchema(s, t.Context()))
}

// ofFormat1 returns an empty database with the schema of format 1.
func ofFormat1(t *testing.T) *store.Store {
	t.Parallel()
	s := newStore(t, newDatabase(t))
	dialect, dir := goose.DialectSQLite3, "migrations/sqlite"
	if s.DB.MySQL != nil {
		dialect, dir = goose.DialectMySQL, "migrations/mysql"
	}
	files, err := fs.Sub(store.Migrations, dir)
	require.NoError(t, err)
	provider, err := goose.NewProvider(dialect, s.DB.Writers, files, goose.WithTableName(store.VersionTable))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 3)
	require.NoError(t, err)
	return s
}

func TestRollbacksFromBeforeTheirTableAreFound(t *testing.T) {
	s := ofFormat1(t)
	for id, status := range map[string]events.Status{"published": events.Success, "failed": events.Failed} {
		require.NoError(t, s.DB.Exec(t.Context(), `INSERT INTO imports
			(id, kind, status, phase, operator, sender, dry_run, large, spec, result, created_at, phase_at)
			VALUES (?, 'rollback', ?, 'done', 'ann', '', 0, 0, ?, '{}', 1, 1)`, id, status, `{"parentId": "parent-of-`+id+`"}`))
	}

	require.NoError(t, s.Migrate(t.Context()))
	for parent, want := range map[string]string{"parent-of-published": "published", "parent-of-failed": ""} {
		got, _, err := s.RolledBackBy(t.Context(), &model.Import{ID: parent, Status: events.Success})
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestWarningsThatWereStoredAsTextsBecomeMessages(t *testing.T) {
	s := ofFormat1(t)
	const odd = `"a", "b" 你好 😀 \ `
	first, second := model.Message{Text: odd}, model.Message{Text: "second"}
	later := model.Message{Code: "previewed_by", Text: "previewed by ann", Params: []string{"1", "ann"}}
	cases := map[string]struct {
		stored   map[string]any
		warnings []model.Message
	}{
		"format 1":     {map[string]any{"warnings": []string{odd, "second"}}, []model.Message{first, second}},
		"format 2":     {map[string]any{"warnings": []string{later.Text}, "said": []any{later}}, []model.Message{later}},
		"both formats": {map[string]any{"warnings": []string{odd, later.Text}, "said": []any{later}}, []model.Message{first, later}},
		"none":         {map[string]any{}, nil},
	}
	for id, c := range cases {
		c.stored["errorMessage"] = "it failed"
		require.NoError(t, s.DB.Exec(t.Context(), `INSERT INTO imports
			(id, kind, status, phase, operator, sender, dry_run, large, spec, result, created_at, phase_at)
			VALUES (?, 'file', 'FAILED', 'done', 'ann', '', 0, 0, '{}', ?, 1, 1)`, id, db.JSONText(c.stored)))
	}

	require.NoError(t, s.Migrate(t.Context()))
	for id, c := range cases {
		imp, err := s.Import(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, c.warnings, imp.Warnings(), id)
		require.Equal(t, "it failed", imp.Failure().Text, id)
	}
}

func TestOversizedCompletionsThatAreUnsentAreReduced(t *testing.T) {
	s := ofFormat1(t)
	huge := strings.Repeat("值", 200_000)
	large := events.Import{
		ID: "i", Status: events.Failed, Counts: events.Counts{Failed: 7}, ErrorMessage: huge, Warnings: []string{huge},
		Errors: []events.RowError{{Message: huge}},
	}
	small := db.JSONText(map[string]any{"data": events.Import{ID: "i", Warnings: []string{"kept"}}})
	for _, payload := range []string{db.JSONText(map[string]any{"id": "e", "data": large}), small, huge} {
		require.NoError(t, s.DB.Exec(t.Context(),
			"INSERT INTO outbox (topic, ref, payload, traceparent, created_at) VALUES ('import-completed', 'i', ?, '', 0)", payload))
		require.NoError(t, s.DB.Exec(t.Context(), "INSERT INTO callbacks (ref, url, payload) VALUES ('i', '', ?)", payload))
	}

	require.NoError(t, s.Migrate(t.Context()))
	want := large
	want.ErrorMessage, want.Errors, want.Namespaces = strings.Repeat("值", 200), []events.RowError{}, []events.NamespaceRef{}
	want.Warnings = []string{"this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/i"}
	for _, query := range []string{"SELECT payload FROM outbox ORDER BY id", "SELECT payload FROM callbacks ORDER BY seq"} {
		payloads, err := db.List(t.Context(), s.DB.Conn, db.Scalar[string], query)
		require.NoError(t, err)
		require.JSONEq(t, db.JSONText(map[string]any{"id": "e", "data": want}), payloads[0])
		require.True(t, slices.Equal([]string{small, huge}, payloads[1:]), "a small or a damaged event was changed")
	}
}
