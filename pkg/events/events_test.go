package events

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The files in testdata are what v1 has promised. Add to them; never change what is there.
func TestTheTypesKeepTheV1Shapes(t *testing.T) {
	for topic, data := range map[string]any{
		TopicImportRequested: &ImportRequested{}, TopicConfigChanged: &ConfigChanged{}, TopicImportCompleted: &Import{},
		TopicExportRequested: &ExportRequest{}, TopicExportCompleted: &Task{},
	} {
		golden, err := os.ReadFile("testdata/" + topic + ".v1.json")
		require.NoError(t, err)
		event, err := Decode(nil, golden)
		require.NoError(t, err)
		require.Equal(t, Type(topic), event.Type)
		decoder := json.NewDecoder(bytes.NewReader(event.Data))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(data), topic)
		event.Data, err = json.Marshal(data)
		require.NoError(t, err)
		again, err := json.Marshal(event)
		require.NoError(t, err)
		require.JSONEq(t, string(golden), string(again), topic)
	}
}

func TestDecodeReadsBothModes(t *testing.T) {
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	want := Envelope{SpecVersion: "1.0", ID: "1", Source: "s", Type: "t", TraceParent: trace, Data: []byte(`{"a":1.10}`)}
	const head = `{"specversion":"1.0","id":"1","source":"s","type":"t",`
	for body, headers := range map[string]map[string]string{
		`{"a":1.10}`: {"ce_specversion": "1.0", "ce_id": "1", "ce_source": "s", "ce_type": "t", "ce_traceparent": trace},
		head + `"traceparent":"` + trace + `","data":{"a":1.10}}`: nil,
		"\ufeff" + head + `"data_base64":"eyJhIjoxLjEwfQ=="}`:     {"traceparent": trace},
	} {
		got, err := Decode(headers, []byte(body))
		require.NoError(t, err, body)
		require.Equal(t, want, got, body)
	}
}

func TestDecodeRefusesWhatHasNoIdentityWithoutQuotingIt(t *testing.T) {
	for _, body := range []string{
		"", "hunter2", `["hunter2"]`, `{"specversion":"0.3","id":"hunter2","source":"s","type":"t"}`,
		`{"specversion":"1.0","source":"hunter2","type":"t"}`, `{"specversion":"1.0","id":7,"source":"hunter2","type":"t"}`,
		`{"specversion":"1.0","id":"` + strings.Repeat("hunter2", 200) + `","source":"s","type":"t"}`,
	} {
		_, err := Decode(nil, []byte(body))
		require.Error(t, err, body)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
