package reading

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/model"
)

const (
	// entryCost is about what a parsed key takes, besides its text.
	entryCost      = 100
	maxParsedBytes = 256 << 20
)

// Text returns a file's whole text.
func (r *Reading) Text(f archive.File) (string, error) { return r.read(f, text.Decode) }

// Exact returns a file that is kept whole, byte for byte.
func (r *Reading) Exact(f archive.File) (string, error) { return r.read(f, text.Exact) }

func (r *Reading) read(f archive.File, decode func(*io.SectionReader, *sheet.Reading) (string, error)) (string, error) {
	data, err := f.Bytes()
	if err != nil {
		return "", err
	}
	// The bytes, the text and what is cut from it.
	if err := r.Hold(3 * len(data)); err != nil {
		return "", err
	}
	decoding := sheet.NewReading(sheet.Options{Encoding: r.Encoding, DefaultEncoding: r.DefaultEncoding}, nil)
	content, err := decode(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), decoding)
	for _, warning := range decoding.Warnings {
		r.warnAt(f.Path, warning)
	}
	return content, inFile(f.Path, err)
}

// Parse returns a file's documents. The limits of an import hold for all files together, since aliases make each grow.
func (r *Reading) Parse(format flat.Format, file, content string) ([]flat.Document, error) {
	memory := flat.Memory(format, content)
	defer r.Memory.Return(memory)
	if err := r.Memory.Take(memory); err != nil {
		return nil, err
	}
	documents, err := flat.Parse(format, content, func(line int, warning model.Message) {
		r.warnAt(fmt.Sprintf("%s:%d", file, line), warning)
	})
	if err != nil {
		return nil, inFile(file, err)
	}
	size := 0
	for _, document := range documents {
		r.parsedKeys += len(document.Entries)
		for _, entry := range document.Entries {
			size += entryCost + len(entry.Key) + len(entry.Value) + len(entry.Comment)
		}
	}
	r.parsedBytes += size
	if r.parsedKeys > model.MaxRows {
		return nil, sheet.Limits{Rows: model.MaxRows}.TooManyRows()
	}
	if r.parsedBytes > maxParsedBytes {
		return nil, sheet.Limits{UnzippedBytes: maxParsedBytes}.TooMuchText()
	}
	return documents, r.Hold(size)
}

func inFile(file string, err error) error {
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		return refusal.At(file, refusal.Faults[0].Origin.Line)
	}
	return err
}
