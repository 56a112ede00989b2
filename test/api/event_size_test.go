package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

const maxEventBytes = 512 << 10

func longEnum(s *settings.Settings) {
	rule := policy.RuleSpec{App: "shop"}
	for i := range 420 {
		rule.Enum = append(rule.Enum, fmt.Sprintf("region-%04d", i))
	}
	s.Rules = append(s.Rules, rule)
}

func TestLongRuleMessagesLeaveTheEventSmall(t *testing.T) {
	for name, rules := range map[string]int{"one rule": 1, "as many as a row lists": 20} {
		t.Run(name, func(t *testing.T) {
			r := start(t, slices.Repeat([]nodetest.Option{longEnum}, rules)...)
			completions := follow[events.Import](r, bus.ImportCompleted)
			imp := r.Import(header+manyRows("shop", 100, "x"), options{DryRun: true})
			require.Less(t, len(must(json.Marshal(imp))(t)), maxEventBytes)
			require.Len(t, imp.Errors, 100)
			require.Contains(t, imp.Errors[0].Message, "region-0000, region-0001")
			require.Contains(t, imp.Errors[0].Message, "(420 in all)")
			require.Equal(t, *imp, completions.await(1)[0].data)
		})
	}
}

// workbookOn returns a workbook with 100 bad rows and an unknown column, on a sheet with a name that Excel would refuse.
func workbookOn(t *testing.T, sheet string) client.Upload {
	book := excelize.NewFile()
	defer book.Close()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"app", "env", "key", "value", "unknown"}))
	for row := 2; row <= 101; row++ {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", row), &[]string{"shop", "prod", "", "1", "x"}))
	}
	book.WorkBook.Sheets.Sheet[0].Name = sheet
	return client.Upload{Name: "long.xlsx", Content: bytes.NewReader(must(book.WriteToBuffer())(t).Bytes())}
}

func TestALongSheetNameIsCut(t *testing.T) {
	r := start(t)
	completions := follow[events.Import](r, bus.ImportCompleted)
	imp := r.settle(r.Admin.Import(r.ctx, workbookOn(t, strings.Repeat("表", 12_000))))
	require.Equal(t, events.Failed, imp.Status)
	require.Less(t, len(must(json.Marshal(imp))(t)), maxEventBytes)
	require.Equal(t, imp.Counts, completions.await(1)[0].data.Counts)
}
