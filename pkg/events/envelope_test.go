package events

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestContentTypePicksTheMode(t *testing.T) {
	const whole = `{"specversion":"1.0","id":"body","source":"s","type":"t","data":{"a":1}}`
	for _, c := range []struct{ contentType, version, body, id, data string }{
		{ContentType, "1.0", whole, "body", `{"a":1}`},
		{"Application/CloudEvents+JSON; charset=UTF-8", "1.0", whole, "body", `{"a":1}`},
		{ContentType, "0.3", whole, "body", `{"a":1}`},
		{"application/json", "1.0", whole, "header", whole},
		{"", "1.0", whole, "header", whole},
		// These two name the wrong mode, but can be read in only one way.
		{ContentType, "1.0", `{"a":1}`, "header", `{"a":1}`},
		{"application/json", "", whole, "body", `{"a":1}`},
	} {
		headers := map[string]string{
			"content-type": c.contentType, "ce_specversion": c.version, "ce_id": "header", "ce_source": "s", "ce_type": "t",
		}
		got, err := Decode(headers, []byte(c.body))
		require.NoError(t, err, c)
		require.Equal(t, c.id, got.ID, c)
		require.Equal(t, c.data, string(got.Data), c)
	}
}
