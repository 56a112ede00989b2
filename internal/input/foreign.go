package input

import (
	"io"
	"slices"

	"github.com/gabriel-vasile/mimetype"

	"github.com/sluice/sluice/internal/input/xlsx"
	"github.com/sluice/sluice/internal/model"
)

const (
	saveAs = "save the table as .xlsx or CSV"
	unpack = "unpack it and upload the .xlsx or CSV file inside"
)

// foreignFormats are those that need more said than their extension.
var foreignFormats = map[string]struct{ what, fix string }{
	".xls":  {"an old Excel workbook (.xls)", saveAs},
	".pdf":  {"a PDF", saveAs},
	".html": {"HTML or XML", "open it in a spreadsheet and " + saveAs},
	".xml":  {"HTML or XML", "open it in a spreadsheet and " + saveAs},
	".json": {"JSON", saveAs + ", or give --format json"},
	".zip":  {"a zip archive, or a document such as an Apple Numbers file", unpack + ", or " + saveAs},
	".gz":   {"a gzip archive", unpack},
	".zst":  {"a zstd archive", unpack},
	".xz":   {"an xz archive", unpack},
	".7z":   {"a 7z archive", unpack},
	".rar":  {"a RAR archive", unpack},
	"":      {"binary data, or UTF-16 text with no byte-order mark", saveAs + ", or give --encoding utf-16le"},
}

// nameFormat words the refusal of a file that no format recognised. If the file is
// of a kind that Sluice does read, the format's own refusal says more.
func nameFormat(file *io.SectionReader, own *model.Refusal) error {
	kind, err := mimetype.DetectReader(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return err
	}
	if kind.Is("application/x-ole-storage") { // the container of an encrypted workbook
		return xlsx.PasswordProtected()
	}
	if slices.Contains([]string{".txt", ".csv", ".tsv", ".xlsx"}, kind.Extension()) {
		return own
	}
	format, listed := foreignFormats[kind.Extension()]
	if !listed {
		format.what, format.fix = "a "+kind.Extension()+" file", saveAs
	}
	return model.RefuseInput("unsupported_format", "the file is %s, which cannot be imported; %s", format.what, format.fix)
}
