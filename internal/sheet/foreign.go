package sheet

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
)

const saveAs = "save the table as .xlsx or CSV"

func unsupported(what, fix string) *Refusal {
	return refuse("unsupported_format", "the file is %s, which cannot be imported; %s", what, fix)
}

const unpack = "unpack it and upload the .xlsx or CSV file inside"

var signatures = []struct{ magic, what, fix string }{
	{"%PDF-", "a PDF", saveAs},
	{"{\\rtf", "a rich-text document", saveAs},
	{"\x89PNG", "an image", saveAs},
	{"\xff\xd8\xff", "an image", saveAs},
	{"\xff\xfe\x00\x00", "UTF-32 text", "save it as UTF-8"},
	{"\x00\x00\xfe\xff", "UTF-32 text", "save it as UTF-8"},
	{"\x1f\x8b", "a gzip archive", unpack},
	{"\x28\xb5\x2f\xfd", "a zstd archive", unpack},
	{"\xfd7zXZ", "an xz archive", unpack},
	{"7z\xbc\xaf", "a 7z archive", unpack},
	{"Rar!\x1a", "a RAR archive", unpack},
}

// foreignFormat names a file that starts like something other than text or a zip.
func foreignFormat(file io.ReaderAt, head []byte) *Refusal {
	if bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) {
		return compoundFile(file, head)
	}
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.magic)) {
			return unsupported(s.what, s.fix)
		}
	}
	return nil
}

// compoundFile tells apart the two things that Excel keeps in an OLE container,
// by the stream names in the first sector of its directory.
func compoundFile(file io.ReaderAt, head []byte) *Refusal {
	directory := make([]byte, 4096)
	if len(head) >= 52 && head[30] <= 12 {
		sector := int64(binary.LittleEndian.Uint32(head[48:]))
		// A failed read only makes the message less exact.
		_, _ = file.ReadAt(directory, (sector+1)<<head[30])
	}
	names := bytes.ReplaceAll(directory, []byte{0}, nil)
	switch {
	case bytes.Contains(names, []byte("Encrypt")), bytes.Contains(names, []byte("DataSpaces")):
		return passwordProtected()
	case bytes.Contains(names, []byte("Workbook")):
		return unsupported("an old Excel workbook (.xls)", saveAs)
	}
	return unsupported("an old Office document (such as .xls) or a password-protected workbook", saveAs+", with no password")
}

func passwordProtected() *Refusal {
	return refuse("password_protected", "the file is password-protected; open it, remove the password and save it as .xlsx")
}

// foreignZip names a zip that holds no xlsx workbook.
func foreignZip(has func(name string) bool) *Refusal {
	switch {
	case has("xl/workbook.bin"):
		return unsupported("a binary Excel workbook (.xlsb)", saveAs)
	case has("content.xml"):
		return unsupported("an OpenDocument file (.ods)", saveAs)
	case has("index/document.iwa"):
		return unsupported("an Apple Numbers file", "export the table as .xlsx or CSV")
	case has("word/document.xml"), has("ppt/presentation.xml"):
		return unsupported("a Word or PowerPoint document", saveAs)
	case has("[content_types].xml"):
		return damaged("its list of sheets is missing")
	}
	return unsupported("a zip archive", unpack)
}

// foreignText names text in which no header was found, if it is plainly no table.
func foreignText(start string) *Refusal {
	start = strings.TrimSpace(start)
	switch {
	case strings.Contains(start, "\x00"):
		return unsupported("binary data, or UTF-16 text with no byte-order mark", saveAs+", or give --encoding utf-16le")
	case strings.HasPrefix(start, "<"):
		return unsupported("HTML or XML", "open it in a spreadsheet and "+saveAs)
	case strings.HasPrefix(start, "{"), strings.HasPrefix(start, "[") && strings.Contains(start, "{"):
		return unsupported("JSON", saveAs)
	}
	return nil
}
