package api

import (
	"bytes"
	"encoding/json"
	"io"
)

// jsonWriter writes an object with one long array, a piece at a time. It keeps its first error.
type jsonWriter struct {
	w       io.Writer
	piece   bytes.Buffer
	encoder *json.Encoder
	// separator goes before the array's next element.
	separator string
	err       error
}

func newJSONWriter(w io.Writer) *jsonWriter {
	j := &jsonWriter{w: w}
	j.encoder = json.NewEncoder(&j.piece)
	j.encoder.SetEscapeHTML(false)
	return j
}

func (j *jsonWriter) text(text string) {
	if j.err == nil {
		_, j.err = io.WriteString(j.w, text)
	}
}

func (j *jsonWriter) value(prefix string, value any) {
	if j.err != nil {
		return
	}
	j.piece.Reset()
	j.piece.WriteString(prefix)
	j.err = j.encoder.Encode(value)
	if j.err == nil {
		_, j.err = j.w.Write(bytes.TrimSuffix(j.piece.Bytes(), []byte("\n")))
	}
}

// element returns false once a write has failed.
func (j *jsonWriter) element(value any) bool {
	j.value(j.separator, value)
	j.separator = ","
	return j.err == nil
}

func (j *jsonWriter) end() error {
	j.text("}\n")
	return j.err
}
