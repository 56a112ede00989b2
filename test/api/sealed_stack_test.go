//go:build stack

package api

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// withFrames returns data, followed by whatever zstd frames it holds, decompressed.
func withFrames(data []byte) string {
	text, magic := string(data), []byte{0x28, 0xb5, 0x2f, 0xfd}
	for _, frame := range bytes.Split(data, magic)[1:] {
		if decoder, err := zstd.NewReader(bytes.NewReader(slices.Concat(magic, frame))); err == nil {
			plain, _ := io.ReadAll(decoder) // what follows a frame is an error
			decoder.Close()
			text += string(plain)
		}
	}
	return text
}

func filesHold(t *testing.T, pattern, text string) bool {
	paths := must(filepath.Glob(pattern))(t)
	require.NotEmpty(t, paths, pattern)
	return slices.ContainsFunc(paths, func(path string) bool {
		data := must(os.ReadFile(path))(t)
		return strings.Contains(withFrames(data)+unzipped(t, string(data)), text)
	})
}

// topicHolds reads a topic from its start until it has gone quiet.
func (r *rig) topicHolds(topic string) (holds bool) {
	subscriber := r.Bus.Subscriber("auditor-" + topic)
	defer subscriber.Close()
	messages := must(subscriber.Subscribe(r.ctx, topic))(r.t)
	for quiet := wait.Patience; ; quiet = time.Second {
		select {
		case m := <-messages:
			holds = holds || strings.Contains(withFrames(m.Payload)+fmt.Sprint(m.Metadata), mark)
			m.Ack()
		case <-time.After(quiet):
			require.Equal(r.t, time.Second, quiet, "%s is empty", topic)
			return holds
		}
	}
}

// placesWithSecrets does random work on a MySQL of its own, and lists where a marked value can then be found.
func placesWithSecrets(t *testing.T, key string, afterStart func()) (places []string) {
	mysql, blobs := stacktest.Private(t, stacktest.Only(stacktest.MySQLServer)), t.TempDir()
	w := walkSecrets(t, 75, backend(t), func(s *settings.Settings) {
		s.MySQLDSN, s.BlobURL, s.Secrets.Key = mysql.DSN(), "file://"+blobs, key
	})
	afterStart()
	w.Import(header+"shop,prod,db.password,"+mark+"last\n", options{Force: true})
	w.publish(bus.ImportRequested, erp, "not an event: "+mark, message.Metadata{"note": mark})
	task := must(w.Admin.StartExport(w.ctx, events.ExportRequest{ReportCode: "CONFIG_CHANGES", Format: "xlsx", Reveal: true}))(t)
	var file bytes.Buffer
	must(w.Admin.Download(w.ctx, must(w.Admin.Task(w.ctx, task.TaskID, time.Minute))(t), &file))(t)
	require.Contains(t, unzipped(t, file.String()), mark+"last")

	found := map[string]bool{}
	for _, topic := range []string{bus.ImportBatches, bus.DeadLetters, bus.ConfigChanged, bus.ImportCompleted, bus.ExportCompleted} {
		found[topic] = w.topicHolds(topic)
	}
	for _, folder := range []string{"uploads", "plans", "exports"} {
		found[folder] = filesHold(t, filepath.Join(blobs, folder, "*"), mark)
	}
	login := mysql.Getenv("STACK_MYSQL_DEFAULTS_FILE")
	dump := must(exec.Command(mysql.Getenv("STACK_MYSQL_CLIENT")+"dump", "--defaults-file="+login, "sluice").Output())(t)
	require.Contains(t, string(dump), "never-secret")
	found["dump"] = bytes.Contains(dump, []byte(mark))
	binaryLog := filepath.Join(filepath.Dir(login), "data", "binlog.0*")
	require.True(t, filesHold(t, binaryLog, "never-secret"))
	found["binary log"] = filesHold(t, binaryLog, mark)

	letters := must(w.Kafka.DeadLetters(w.ctx, 1))(t)
	require.NoError(t, w.Kafka.Replay(w.ctx, letters[0].ID, w.Store.Keys()))
	wait.Until(t, "it comes back as it was", func() bool {
		again := must(w.Kafka.DeadLetters(w.ctx, 2))(t)
		return len(again) == 2 && again[0].Size == len("not an event: "+mark)
	})
	maps.DeleteFunc(found, func(_ string, holds bool) bool { return !holds })
	return slices.Sorted(maps.Keys(found))
}

func TestNoSecretIsStoredOrSentInTheClear(t *testing.T) {
	vault := stacktest.StartVault(t)
	for _, entry := range vault.Env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	// The rest of the work shows that a running service outlasts its key service.
	require.Empty(t, placesWithSecrets(t, "hashivault://sluice", vault.Stop))
}
