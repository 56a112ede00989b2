//go:build stack

package ops

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/wait"
)

func TestAnOversizedEventIsNamedByDoctorAndThenSentReduced(t *testing.T) {
	c := newCluster(t)
	api := c.Start("ingest,applier").Admin
	stuck := mustImport(t, api, upload(1, "1"))
	db := openMySQL(t, c.DSN)
	execute(t, db, `UPDATE outbox SET payload = REPLACE(payload, '"warnings":[]', CONCAT('"warnings":["', REPEAT('x', 1100000), '"]'))`)
	mustImport(t, api, upload(1, "2"))

	found := examine(t, c, "--stuck-after", "1ms").text
	require.Regexp(t, `problem outbox: the import-completed event of `+stuck.ID+` has 11\d{5} bytes`, found)
	require.NotContains(t, found, "can reach Kafka")

	notifier := c.Start(node.Notifier)
	wait.Until(t, "the events", func() bool { return count(t, db, "outbox") == 0 })
	_, metrics := get(notifier.URL + "/metrics")
	require.Contains(t, metrics, `sluice_unsendable_events_total{outcome="reduced",topic="import-completed"} 1`)
	require.Regexp(t, `reduced form.*`+stuck.ID, notifier.Log())
}

func TestAShortCallbackKeyIsAWarning(t *testing.T) {
	key := strings.Repeat("A", 28) // 21 bytes
	c := newCluster(t, "SLUICE_CALLBACK_ALLOWED_PREFIXES=http://127.0.0.1/hooks", "SLUICE_CALLBACK_SECRET=whsec_"+key)
	notifier := c.Start(node.Notifier)
	found := examine(t, c).text
	require.Regexp(t, `warning callbacks: .*21 bytes.*24`, found)
	wait.Until(t, "the warning", func() bool { return strings.Contains(notifier.Log(), "21 bytes") })
	require.NotContains(t, found+notifier.Log(), key)
}
