package batch

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAUsedEncoderWritesWhatANewOneWould(t *testing.T) {
	var used encoder
	for _, row := range []rowV1{{Key: "a", Value: "a longer value"}, {Key: "b", Extra: &extraV1{Raw: &rawV1{Sheet: "s"}}}, {Key: "c"}} {
		b := &batchV1{Groups: []groupV1{{Rows: []rowV1{row}}}}
		var want bytes.Buffer
		require.NoError(t, gob.NewEncoder(&want).Encode(b))
		got, err := used.encode(b)
		require.NoError(t, err)
		require.Equal(t, want.Bytes(), got)
	}
}
