package input

import (
	"io"
	"slices"

	"github.com/gabriel-vasile/mimetype"

	"github.com/sluice/sluice/internal/input/xlsx"
	"github.com/sluice/sluice/internal/model"
)

var (
	saveAs      = model.Say("format_fix.save_as", "save the table as .xlsx or CSV")
	openAndSave = model.Say("format_fix.open", "open it in a spreadsheet and {save}, or import it whole with --format file", "save", saveAs)
	unpack      = model.Say("format_fix.unpack", "unpack it and upload the .xlsx or CSV file inside")
	markup      = model.Say("format.markup", "HTML or XML")
)

// foreignFormats are those that need more said than their extension.
var foreignFormats = map[string]struct{ what, fix model.Message }{
	".xls":  {model.Say("format.xls", "an old Excel workbook (.xls)"), saveAs},
	".pdf":  {model.Say("format.pdf", "a PDF"), saveAs},
	".html": {markup, openAndSave},
	".xml":  {markup, openAndSave},
	".json": {model.Message{Text: "JSON"}, model.Say("format_fix.json", "{save}, or give --format json", "save", saveAs)},
	".zip": {
		model.Say("format.zip", "a zip archive, or a document such as an Apple Numbers file"),
		model.Say("format_fix.either", "{unpack}, or {save}", "unpack", unpack, "save", saveAs),
	},
	".gz":  {archiveOf("gzip"), unpack},
	".zst": {archiveOf("zstd"), unpack},
	".xz":  {model.Say("format.xz", "an xz archive"), unpack},
	".7z":  {archiveOf("7z"), unpack},
	".rar": {archiveOf("RAR"), unpack},
	"": {
		model.Say("format.binary", "binary data, or UTF-16 text with no byte-order mark"),
		model.Say("format_fix.utf16", "{save}, or give --encoding utf-16le", "save", saveAs),
	},
}

func archiveOf(kind string) model.Message {
	return model.Say("format.archive", "a {kind} archive", "kind", kind)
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
		format.what, format.fix = model.Say("format.other", "a {kind} file", "kind", kind.Extension()), saveAs
	}
	return model.RefuseInput("unsupported_format", "the file is {format}, which cannot be imported; {fix}",
		"format", format.what, "fix", format.fix)
}
