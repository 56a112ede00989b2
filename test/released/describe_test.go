package released

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// These helpers put replies into lines of text. They name each field that they show, so a new field changes nothing.

// describe gives an item as `key=value "description" hot secret`, less the parts that it lacks.
func describe(item *events.Item) string {
	if item == nil {
		return "none"
	}
	if item.Deleted {
		return item.Key + " deleted"
	}
	text := item.Key
	if item.Value != nil {
		text += "=" + *item.Value
	}
	if item.Masked {
		text += " masked"
	}
	if item.Description != "" {
		text += fmt.Sprintf(" %q", item.Description)
	}
	if item.HotReload {
		text += " hot"
	}
	if item.Secret {
		text += " secret"
	}
	return text
}

// items gives a namespace's revision, and then each item after its version.
func (s *server) items(t *testing.T, app, env string, read client.Read) []string {
	t.Helper()
	ns, err := s.Namespace(t.Context(), app, env, read)
	require.NoError(t, err)
	lines := []string{fmt.Sprint("revision ", ns.Revision)}
	for _, item := range ns.Items {
		lines = append(lines, fmt.Sprintf("v%d %s", item.Version, describe(&item)))
	}
	return lines
}

// history gives the versions of a key of billing/prod.
func (s *server) history(t *testing.T, key string, reveal bool) (lines []string) {
	t.Helper()
	page, err := s.History(t.Context(), "billing", "prod", key, reveal, client.Paging{})
	require.NoError(t, err)
	for _, v := range page.Items {
		lines = append(lines, fmt.Sprintf("v%d %s by %s", v.Version, describe(&v.Item), v.Operator))
	}
	return lines
}

func (s *server) changes(t *testing.T, id string, reveal bool) (lines []string) {
	t.Helper()
	page, err := s.Changes(t.Context(), id, reveal, client.Paging{})
	require.NoError(t, err)
	for _, diff := range page.Items {
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", diff.Outcome, describe(diff.Old), describe(diff.New)))
	}
	return lines
}

func (s *server) rowErrors(t *testing.T, id string) (lines []string) {
	t.Helper()
	page, err := s.Errors(t.Context(), id, client.Paging{})
	require.NoError(t, err)
	for _, e := range page.Items {
		lines = append(lines, fmt.Sprintf("row %d %s/%s %s, %s: %s", e.Row, e.App, e.Env, e.Key, e.Field, e.Code))
	}
	return lines
}

// fixIt gives the named columns of each row of an import's fix-it workbook.
func (s *server) fixIt(t *testing.T, id string, reveal bool, columns ...string) (lines []string) {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, s.FixIt(t.Context(), id, reveal, &file))
	book, err := excelize.OpenReader(&file)
	require.NoError(t, err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	require.NoError(t, err)
	require.NotEmpty(t, rows)
	header := rows[0]
	require.Subset(t, header, columns)
	for _, row := range rows[1:] {
		row = append(row, make([]string, len(header))...) // excelize drops a row's last empty cells
		var cells []string
		for _, name := range columns {
			cells = append(cells, row[slices.Index(header, name)])
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}
