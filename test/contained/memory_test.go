//go:build stack && linux

package contained

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
)

var (
	binary  = flag.String("binary", "", "test this build of sluice in place of the checkout's")
	million = flag.Int("million", 1, "how many files of a million failing rows to send at once")
)

const header = "app,env,key,value\n"

func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// workbook has a row for the key a, and then rows that all hold one value, which the file stores once.
func workbook(t *testing.T, rows int, value string) string {
	f := excelize.NewFile()
	defer f.Close()
	require.NoError(t, f.SetSheetRow("Sheet1", "A1", &[]string{"app", "env", "key", "value"}))
	require.NoError(t, f.SetSheetRow("Sheet1", "A2", &[]string{"shop", "prod", "a", "1"}))
	for i := range rows {
		require.NoError(t, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+3), &[]string{"shop", "prod", fmt.Sprint("k", i), value}))
	}
	content, err := f.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func upload(content string, dryRun bool) client.Upload {
	return client.Upload{Name: "file", Content: strings.NewReader(content), Options: events.ImportOptions{DryRun: dryRun}}
}

func peakMiB(t *testing.T, p *cluster.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	require.NoError(t, err)
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return kib >> 10
}

func TestIngestStaysUnderAGibibyteAndServesABystander(t *testing.T) {
	for name, c := range map[string]struct {
		stored, file func() string
		copies       int
		// under is in MiB. Zero is a gibibyte.
		under int
		want  events.Counts
	}{
		"repeated placeholders": {
			file: func() string { return workbook(t, 2000, strings.Repeat("${a}", 8000)) }, copies: 8,
			want: events.Counts{Total: 2001, Added: 2001},
		},
		"workbooks that expand": {
			file: func() string { return workbook(t, 12_000, strings.Repeat("x", 32_000)) }, copies: 8,
			want: events.Counts{Total: 12_001, Added: 12_001},
		},
		"large stored values": {
			stored: func() string { return header + lines(2000, "shop,prod,k%d,"+strings.Repeat("x", 128<<10)+"\n") },
			file:   func() string { return header + lines(2000, "shop,prod,k%d,1\n") }, copies: 8,
			want: events.Counts{Total: 2000, Updated: 2000},
		},
		"a million failing rows": {
			file: func() string {
				return "app,env,key,value,secret\n" + lines(1e6, "shop,prod,service.pool.key%d,1,maybe %[1]d\n")
			},
			copies: *million, under: 620, want: events.Counts{Total: 1e6, Failed: 1e6},
		},
	} {
		t.Run(name, func(t *testing.T) {
			sluice := cluster.New(t)
			sluice.Binary = cmp.Or(*binary, sluice.Binary)
			sluice.Configure("principals: [{name: bystander, admin: true, tokens: ['" + auth.Hash("bystander") + "']}]")
			sluice.Start("applier")
			ingest := sluice.Start("ingest")
			settle := nodetest.Settle(t, ingest.Admin)
			bystander, err := client.New(ingest.URL, "bystander")
			require.NoError(t, err)
			smallImport := func(i int) {
				file := header + lines(100, "other,prod,k%d,"+strconv.Itoa(i)+"\n")
				require.Equal(t, events.Success, settle(bystander.Import(t.Context(), upload(file, false))).Status)
			}
			smallImport(0) // the applier has joined its group
			if c.stored != nil {
				require.Equal(t, events.Success, settle(ingest.Admin.Import(t.Context(), upload(c.stored(), false))).Status)
			}

			file, previews := c.file(), make([]*events.Import, c.copies)
			for i := range previews {
				previews[i], err = ingest.Admin.Import(t.Context(), upload(file, true))
				require.NoError(t, err)
			}
			var slowest time.Duration
			for i, preview := range previews {
				start := time.Now()
				smallImport(i + 1)
				slowest = max(slowest, time.Since(start))
				require.Equal(t, c.want, settle(preview, nil).Counts)
				require.Less(t, peakMiB(t, ingest), cmp.Or(c.under, 1024))
			}
			t.Logf("%d files of %d KiB: ingest peaked at %d MiB, and the bystander's slowest import took %s",
				c.copies, len(file)>>10, peakMiB(t, ingest), slowest.Round(time.Millisecond))
		})
	}
}
