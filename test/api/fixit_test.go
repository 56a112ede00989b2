package api

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func TestAPreviewsFixItWorkbookStrandsNoRowAndIsNeverPruned(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "old", "1")
	preview := r.Import(header+"shop,prod,good,1\nshop,prod,list,a,b\n", options{DryRun: true, Partial: true})
	var file bytes.Buffer
	require.NoError(t, r.Admin.FixIt(r.ctx, preview.ID, false, &file))
	book := must(excelize.OpenReader(&file))(t)
	defer book.Close()
	sheet := book.GetSheetName(0)
	rows := must(book.GetRows(sheet))(t)
	require.Equal(t, []string{"#FIX a,b", "1"}, []string{rows[1][3], rows[2][3]})
	require.Contains(t, rows[1][5], "with no quotes around it")

	require.NoError(t, book.SetCellStr(sheet, "D2", "a,b"))
	send := func(o options) *events.Import {
		return r.settle(r.Admin.Import(r.ctx, client.Upload{Name: "fixit.xlsx", Content: must(book.WriteToBuffer())(t), Options: o}))
	}
	require.Equal(t, []string{"0 fixit_prune"}, codes(send(options{Prune: true})))
	require.Equal(t, events.Success, send(options{}).Status)
	require.Equal(t, map[string]string{"old": "1", "good": "1", "list": "a,b"}, r.values("shop", "prod"))
}
