package api

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/events"
)

// schemaOf finds a topic's schema as a reader would, through the AsyncAPI document. It
// then closes every object, so that a field that is sent but not documented fails.
func schemaOf(t *testing.T, topic string) *jsonschema.Schema {
	var document struct {
		Channels map[string]struct {
			Address  string
			Messages struct {
				Event struct {
					Name    string
					Payload map[string]string
				}
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(must(os.ReadFile("../../api/asyncapi.yaml"))(t), &document))
	channel := document.Channels[topic]
	require.Equal(t, "sluice."+topic, channel.Address)
	require.Equal(t, events.Type(topic), channel.Messages.Event.Name)
	compiler := jsonschema.NewCompiler()
	for _, path := range must(filepath.Glob("../../api/schemas/*.json"))(t) {
		schema := must(jsonschema.UnmarshalJSON(bytes.NewReader(must(os.ReadFile(path))(t))))(t)
		closeObjects(schema)
		require.NoError(t, compiler.AddResource(path, schema))
	}
	return must(compiler.Compile("../../api/" + channel.Messages.Event.Payload["$ref"]))(t)
}

// receivedTopics lists the events that Sluice acts on.
func receivedTopics(t *testing.T) (topics []string) {
	var document struct{ Operations map[string]any }
	require.NoError(t, yaml.Unmarshal(must(os.ReadFile("../../api/asyncapi.yaml"))(t), &document))
	for name := range document.Operations {
		if topic, received := strings.CutPrefix(name, "receive-"); received {
			topics = append(topics, topic)
		}
	}
	return topics
}

func closeObjects(node any) {
	if object, ok := node.(map[string]any); ok {
		for _, child := range object {
			closeObjects(child)
		}
		if object["properties"] != nil {
			object["additionalProperties"] = false
		}
	}
}

func validate(schema *jsonschema.Schema, event []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(event))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func golden(t *testing.T, topic string) []byte {
	return must(os.ReadFile("../../pkg/events/testdata/" + topic + ".v1.json"))(t)
}

func TestTheGoldenEventsFitTheirSchemas(t *testing.T) {
	for _, topic := range []string{bus.ImportRequested, bus.ConfigChanged, bus.ImportCompleted, bus.ExportRequested, bus.ExportCompleted} {
		schema := schemaOf(t, topic)
		require.NoError(t, validate(schema, golden(t, topic)), topic)
		require.Error(t, validate(schema, bytes.Replace(golden(t, topic), []byte(`"data": {`), []byte(`"data": {"undocumented": 1,`), 1)), topic)
	}
}

func TestTheGoldenRequestsGetTheGoldenAnswers(t *testing.T) {
	r := start(t)
	changes, completions := follow[events.ConfigChanged](r, bus.ConfigChanged), follow[events.Import](r, bus.ImportCompleted)
	exports := follow[events.Task](r, bus.ExportCompleted)
	r.Import(header+"billing,prod,pool.size,30\nbilling,prod,old.flag,on\n", options{})
	r.publish(bus.ImportRequested, erp, string(golden(t, bus.ImportRequested)), nil)

	var wantImport struct{ Data events.Import }
	require.NoError(t, json.Unmarshal(golden(t, bus.ImportCompleted), &wantImport))
	var imp events.Import
	for _, e := range completions.await(2) { // the two have different keys, so either may come first
		if e.data.Request != nil {
			imp = e.data
			wantImport.Data.ID, wantImport.Data.CreatedAt, wantImport.Data.FinishedAt = imp.ID, imp.CreatedAt, imp.FinishedAt
		}
	}
	require.Equal(t, wantImport.Data, imp)

	var wantChange struct{ Data events.ConfigChanged }
	require.NoError(t, json.Unmarshal(golden(t, bus.ConfigChanged), &wantChange))
	wantChange.Data.ImportID = imp.ID
	require.Equal(t, wantChange.Data, changes.await(2)[1].data)

	r.publish(bus.ExportRequested, erp, string(golden(t, bus.ExportRequested)), nil)
	task := exports.await(1)[0].data
	require.Equal(t, events.Success, task.Status, task.ErrorMessage)
	require.Equal(t, 1, task.Rows)
	require.Equal(t, imp.Request, task.Request)
}
