//go:build stack

package export

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
)

func TestAnotherExporterTakesOver(t *testing.T) {
	t.Parallel()
	src := newSource(t, onMySQL)
	c := cluster.New(t, "SLUICE_REPORTS="+src.dir)
	first, release := c.Start("exporter"), src.stall(t)
	request := pairs(250)
	request.MaxRows = events.MaxMaxRows
	id := begin(t, first.Admin, request)
	src.stalledCursor(t, id)
	second := c.Start("exporter")
	first.Kill()
	release()
	task := settle(t, second.Admin, id, events.Success)
	assert.Equal(t, 2, task.Attempts)
	assert.Contains(t, second.Log(), `"task":"`+id+`"`)

	// A URL that one process signed works on any other.
	first.Launch()
	first.AwaitReady()
	requirePairs(t, send(t, http.MethodGet, strings.Replace(task.DownloadURL, second.URL, first.URL, 1), "").body, 250)
}

func TestAMillionRowsTakeLittleMemory(t *testing.T) {
	t.Parallel()
	src := newSource(t, onMySQL)
	for _, format := range []string{events.FormatCSV, events.FormatXLSX} {
		server := cluster.Embedded(t, "SLUICE_REPORTS="+src.dir).Start("")
		var peaks, progress []int
		for _, rows := range []int{100_000, 1_000_000} {
			id := begin(t, server.Admin, events.ExportRequest{ReportCode: "PAIRS", Format: format, MaxRows: rows})
			progress = nil
			task, err := server.Admin.AwaitTask(t.Context(), id, func(task *events.Task) { progress = append(progress, task.Progress) })
			require.NoError(t, err)
			require.Equal(t, []any{events.Success, rows}, []any{task.Status, task.Rows})
			if file := download(t, server.Admin, task); format == events.FormatCSV {
				require.Equal(t, rows+1, bytes.Count(file, []byte("\n")))
			}
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Pid()))
			require.NoError(t, err)
			kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
			require.NoError(t, err)
			peaks = append(peaks, kilobytes*1024/1e6)
		}
		t.Logf("%s: peak memory %d MB for 100,000 rows and %d MB for 1,000,000; progress %v", format, peaks[0], peaks[1], progress)
		assert.Less(t, peaks[1], 200)
		assert.LessOrEqual(t, peaks[1], peaks[0]*3/2)
		assert.IsNonDecreasing(t, progress)
		assert.Positive(t, progress[len(progress)-1])
		server.Kill()
	}
}
