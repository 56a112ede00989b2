package batch

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/test/keytest"
)

// The files in testdata/v1 were written by commit 5e53d0a. Never write them again.

func openFolder(t *testing.T) Plans {
	folder, err := blobs.OpenDir(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, folder.Close()) })
	return Plans{folder, keytest.New(t)}
}

func golden(t *testing.T, name string) []byte {
	data, err := os.ReadFile("testdata/v1/" + name)
	require.NoError(t, err)
	return data
}

func openGolden(t *testing.T, name string) *File {
	folder := openFolder(t)
	require.NoError(t, folder.Blobs.WriteAll(t.Context(), name, golden(t, name), nil))
	file, err := folder.Open(t.Context(), name)
	require.NoError(t, err)
	return file
}

func allRows(t *testing.T, file *File) (rows []plan.PlacedRow) {
	for piece := range file.Pieces() {
		b, err := file.Piece(t.Context(), piece)
		require.NoError(t, err)
		for _, g := range b.Groups {
			for i := range g.Rows {
				rows = append(rows, plan.PlacedRow{Namespace: &g.Namespace, Row: &g.Rows[i]})
			}
		}
	}
	return rows
}

// describe gives each row's outcome and faults, and then its fields as a fix-it workbook would show them.
func describe(rows []plan.PlacedRow) (lines []string) {
	for _, row := range rows {
		change := row.Change(row.Namespace.Name)
		line := fmt.Sprintf("%s %s", change.Origin, row.Outcome)
		for _, f := range row.Faults() {
			line += fmt.Sprintf(" %s:%s%v", f.Field, f.Code, f.Params)
		}
		for field := range model.FieldVersion + 1 {
			line += "|" + change.Text(field)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestABatchOfTheFirstReleaseStagesTheSameItems(t *testing.T) {
	b, err := Decode(new(secret.Keys), golden(t, "first.batch"))
	require.NoError(t, err)
	assert.Equal(t, model.BatchID{ImportID: "3f674d4d-ab68-4a96-a1d6-9b89f5922003", ImportSeq: 2}, b.ID)
	assert.Equal(t, 1, b.Following)
	require.Len(t, b.Groups, 1)
	assert.Equal(t, model.Namespace{Name: model.Name{App: "shop", Env: "prod"}, ID: 2, Revision: 1}, b.Groups[0].Namespace)
	var items []model.Item
	var replaces []int64
	for _, row := range b.Groups[0].Rows {
		items = append(items, row.Item(2))
		replaces = append(replaces, row.Replaces)
	}
	assert.Equal(t, []model.Item{
		{Key: "added", Value: "新值", Description: "why", HotReload: true, Version: 2},
		{Key: "db.password", Value: "hunter2", Description: "kept", Secret: true, Version: 2},
		{Key: "deleted", Deleted: true, Version: 2},
	}, items)
	assert.Equal(t, []int64{0, 1, 1}, replaces)
}

func TestPlansOfTheFirstReleaseOpenWhole(t *testing.T) {
	mixed := openGolden(t, "mixed.plan")
	assert.Equal(t, 2, mixed.Batches)
	assert.Equal(t, model.Fields(0x3ff), mixed.Fields)
	rows := allRows(t, mixed)
	require.Equal(t, []string{
		`sheet "生产", row 2 added|shop|prod|added|新值|why|true|||updated|`,
		`sheet "生产", row 5 updated|shop|prod|db.password|******|kept|||||`,
		`sheet "生产", row 4 deleted|shop|prod|deleted|||||delete||`,
		`sheet "生产", row 3 updated|shop|prod|updated|2||||||1`,
		`sheet "生产", row 6 failed secret:invalid_boolean[] version:invalid_version[]|Bank|prod|flag|s3cret||是|maybe|Set|other|x`,
		`sheet "生产", row 7 failed value:extra_cells[]|bank|prod|spilled|a,b||||||`,
		`sheet "生产", row 8 failed version:version_conflict[stored 1 version 0]|bank|prod|stale|2|||false|||0`,
		`sheet "生产", row 9 failed app:invalid_name[]|a/b|prod|stray|1||||||`,
	}, describe(rows))
	assert.True(t, rows[4].Hide, "a row that might be a secret stays hidden")
	assert.Equal(t, "extra_cells", rows[5].Change(model.Name{}).Faults[0].Code, "a row that was misread fails again in a retry")

	assert.Equal(t, []string{
		" pruned|shop|prod|db.password|||||delete||1",
		" pruned|shop|prod|deleted|||||delete||1",
		" pruned|shop|prod|pruned|||||delete||1",
		"row 2 updated|shop|prod|updated|3||||||",
	}, describe(allRows(t, openGolden(t, "prune.plan"))))
}
