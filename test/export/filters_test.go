package export

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

const readings = `reports:
  - code: READINGS
    source: shop
    timeZone: Asia/Shanghai
    query: SELECT * FROM readings
    orderBy: [id]
    fields:
      - {name: id, type: integer}
      - {name: big, type: integer}
      - {name: amount, type: decimal}
      - {name: at, column: taken_at, type: datetime, stored: Asia/Shanghai}
      - {name: seconds, type: datetime, stored: unixSeconds}
      - {name: note}
      - {name: phone, mask: phone}
    filters:
      - {name: big, type: numberRange}
      - {name: amount, type: numberRange}
      - {name: at, type: timeRange}
      - {name: seconds, type: timeRange}
      - {name: note, type: contains}
      - {name: phone, type: contains}
`

func startReadings(t *testing.T, e engine) rig {
	src := newSource(t, e)
	for _, statement := range []string{
		"CREATE TABLE readings (id INT, big BIGINT, amount DECIMAL(10, 2), taken_at DATETIME, seconds BIGINT, note TEXT, phone TEXT)",
		`INSERT INTO readings VALUES
			(1, 9007199254740992, -0.5, '2025-01-31 08:59:59', 1738285199, '50% OFF', '13800000001'),
			(2, 9007199254740993, 9.99, '2025-01-31 09:00:00', 1738285200, '500 offers', '13800000002'),
			(3, 9007199254740994, 10, '2025-01-31 10:00:00', 1738288800, 'École 华东', '13800000003'),
			(4, NULL, NULL, NULL, NULL, NULL, NULL)`,
	} {
		_, err := src.db.Exec(statement)
		require.NoError(t, err)
	}
	src.define(t, "readings.yaml", readings)
	return start(t, e, src)
}

func filtered(name string, value any) events.ExportRequest {
	return events.ExportRequest{ReportCode: "READINGS", Format: events.FormatCSV, Filters: map[string]any{name: value}}
}

func TestRangesAndContainedText(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		r := startReadings(t, e)
		for _, c := range []struct {
			filter string
			value  any
			want   string
		}{
			{"big", events.Range{Start: "9007199254740993", End: "9007199254740993"}, "2"},
			{"amount", events.Range{End: "9.99"}, "12"},
			{"amount", map[string]any{"start": 9.995}, "3"},
			{"at", events.Range{Start: "2025-01-31 09:00", End: "2025-01-31T10:00"}, "2"},
			{"at", events.Range{Start: "2025-01-31T01:00:00.5Z"}, "3"},
			{"at", events.Range{End: "1h"}, "123"},
			{"seconds", events.Range{Start: "2025-01-31 09:00", End: "2025-01-31 10:00"}, "2"},
			{"seconds", events.Range{End: "2025-01-31T09:00:00.5+08:00"}, "12"},
			{"note", "0% off", "1"},
			{"note", "_", ""},
			{"note", "éCOLE 华", "3"},
		} {
			got := ""
			for _, row := range rowsOf(t, r.Admin, filtered(c.filter, c.value)) {
				got += row[0]
			}
			require.Equal(t, c.want, got, "%s %v", c.filter, c.value)
		}
		for says, request := range map[string]events.ExportRequest{
			"filters.amount.end: must be a number":          filtered("amount", events.Range{End: "1,000"}),
			"filters.amount.start: may not be later":        filtered("amount", events.Range{Start: "10", End: "9"}),
			"filters.at.start: must be a time":              filtered("at", events.Range{Start: "2025-01-31"}),
			"filters.at: needs a start, an end or both":     filtered("at", events.Range{}),
			"filters.note: takes one text":                  filtered("note", ""),
			"filters.phone: phone is masked, so this needs": filtered("phone", "0002"),
		} {
			require.Contains(t, refusal(t, r.Admin, request, events.CodeInvalid), says)
		}
	})
}

func TestATaskShowsItsFiltersButNoMaskedValue(t *testing.T) {
	t.Parallel()
	r := startReadings(t, embedded)
	request := filtered("phone", "0002")
	request.Filters["amount"], request.Reveal = events.Range{Start: "1"}, true
	task := settle(t, r.Admin, begin(t, r.Admin, request), events.Success)
	require.True(t, task.Unmasked)
	require.Equal(t, &events.Filters{"phone": events.Mask, "amount": map[string]any{"start": "1"}}, task.Filters)
}

func TestACutFileSaysSoInItsNameAndOnItsSheet(t *testing.T) {
	t.Parallel()
	r := start(t, embedded, nil)
	r.Import("app,env,key,value\nshop,prod,a,1\nshop,prod,b,2\n", events.ImportOptions{})
	for maxRows, want := range map[int][2]string{1: {`-truncated\.xlsx$`, `^TRUNCATED `}, 2: {`\d\.xlsx$`, `^Configuration items$`}} {
		request := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: events.FormatXLSX, MaxRows: maxRows}
		task := settle(t, r.Admin, begin(t, r.Admin, request), events.Success)
		require.Regexp(t, want[0], task.FileName)
		file := download(t, r.Admin, task)
		book, err := excelize.OpenReader(bytes.NewReader(file))
		require.NoError(t, err)
		require.Regexp(t, want[1], book.GetSheetName(0))
		require.Contains(t, book.GetDefinedName()[0].RefersTo, book.GetSheetName(0), "the filter's range")
		require.NoError(t, book.Close())

		imp, err := r.Admin.Import(t.Context(), client.Upload{Name: task.FileName, Content: bytes.NewReader(file)})
		require.NoError(t, err)
		imp, err = r.Admin.Await(t.Context(), imp.ID, nil)
		require.NoError(t, err)
		require.Equal(t, events.Counts{Total: maxRows, Unchanged: maxRows}, imp.Counts)
	}
}
