package table

import (
	"fmt"
	"io"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Layout is what a writer knows before the first row.
type Layout struct {
	Title   string
	Columns []Column
	// Language is that of what the writer itself says in the file.
	Language catalog.Language
	// Importable adds the column to a CSV file that lets an import undo the escaping of cells that look like formulas.
	Importable bool
	// Fonts returns the fonts of a PDF.
	Fonts func() (*Fonts, error)
}

// Writer writes one file. Its output is incomplete until Close has returned nil.
type Writer interface {
	// Write may be given an empty page. The first page sets the column widths.
	Write(*Page) error
	Close(truncated bool) error
}

// MediaTypes has an entry for each format.
var MediaTypes = map[string]string{
	events.FormatXLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	events.FormatCSV:  "text/csv; charset=utf-8",
	events.FormatPDF:  "application/pdf",
}

// NewWriter returns a writer for one of the formats. Write must be called at least once.
func NewWriter(format string, out io.Writer, layout Layout) (Writer, error) {
	switch format {
	case events.FormatCSV:
		return newCSV(out, layout), nil
	case events.FormatXLSX:
		return newXLSX(out, layout), nil
	case events.FormatPDF:
		return newPDF(out, layout)
	}
	return nil, fmt.Errorf("no writer for the format %q", format)
}

// Unfit returns the error for data that a file cannot hold. It must not quote the data.
func Unfit(code, text string, params ...any) *model.Refusal {
	return &model.Refusal{Code: events.CodeUnfit, Message: model.Say(code, text, params...)}
}

const (
	// sampleRows is how many rows the column widths are taken from.
	sampleRows = 1000
	// flushBytes is how much output is gathered before it is written.
	flushBytes = 64 << 10
)
