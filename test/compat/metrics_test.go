package compat

import (
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// keepsMetrics compares a cluster's metrics with a list. Some appear only once an import and an export have run.
func keepsMetrics(t *testing.T, c *cluster.Cluster, list string) {
	server := c.Start("")
	imp, err := server.Admin.Import(t.Context(), client.Upload{Content: strings.NewReader("app,env,key,value\nshop,prod,size,1\n")})
	require.NoError(t, err)
	imp, err = server.Admin.GetImport(t.Context(), imp.ID, time.Minute)
	require.NoError(t, err)
	require.Equal(t, events.Success, imp.Status)
	_, err = server.Admin.Export(t.Context(), events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: events.FormatCSV}, io.Discard)
	require.NoError(t, err)

	// A metric can be recorded just after the reply to its request. A new snapshot gives them all the whole time.
	var today []string
	wait.Within(5*time.Second, func() bool {
		today = scrape(t, server.URL)
		return !*pin && len(missing(readLines(t, filepath.Join(release, list)), today)) == 0
	})
	keepsAll(t, list, today)
}

func scrape(t *testing.T, server string) []string {
	response, err := http.Get(server + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return parseMetrics(string(text))
}

var (
	typeLine   = regexp.MustCompile(`^# TYPE (sluice_\w+) (\w+)`)
	seriesLine = regexp.MustCompile(`^sluice_\w+\{(.*)\}`)
	labelPair  = regexp.MustCompile(`(\w+)="(?:[^"\\]|\\.)*"`)
)

// parseMetrics lists the type and the label names of each of Sluice's own metrics, with repeats.
func parseMetrics(text string) (lines []string) {
	var name string
	for line := range strings.Lines(text) {
		if match := typeLine.FindStringSubmatch(line); match != nil {
			name = match[1]
			lines = append(lines, name+" is a "+match[2])
		}
		if match := seriesLine.FindStringSubmatch(line); match != nil {
			for _, label := range labelPair.FindAllStringSubmatch(match[1], -1) {
				lines = append(lines, name+" has the label "+label[1])
			}
		}
	}
	return lines
}

func TestParseMetrics(t *testing.T) {
	assert.Equal(t, []string{
		"sluice_up is a gauge", "sluice_seconds is a histogram", "sluice_seconds has the label op", "sluice_seconds has the label le",
	}, parseMetrics(`# TYPE go_info gauge
go_info{version="1"} 1
# HELP sluice_up Whether it is up.
# TYPE sluice_up gauge
sluice_up 1
# TYPE sluice_seconds histogram
sluice_seconds_bucket{op="a\",fake=\"b",le="1"} 3
`))
}
