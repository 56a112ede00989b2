package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

const (
	maxDirectoryBytes = 4 << 20  // the zip's list of parts, which archive/zip holds in memory
	maxIndexBytes     = 16 << 20 // each of the lists of sheets, relations and styles
	maxSheets         = 10_000
)

// archive is an xlsx file's zip, and what its small parts say about the sheets.
type archive struct {
	parts   map[string]*zip.File // by partKey
	sheets  []sheetEntry
	strings *zip.File // may be nil
	formats cellFormats

	unzipped int64 // the size of all parts
}

type sheetEntry struct {
	name   string
	hidden bool
	part   *zip.File // nil for a chart
}

func damaged(code, detail string) *model.Refusal {
	return model.RefuseInput("damaged_workbook",
		"the workbook is damaged ({cause}); open it in a spreadsheet, check that every row is there and save it again",
		"cause", model.Worded(code, detail))
}

// PasswordProtected refuses an encrypted workbook.
func PasswordProtected() *model.Refusal {
	return model.RefuseInput("password_protected", "the file is password-protected; open it, remove the password and save it as .xlsx")
}

func tooComplex(what string) *model.Refusal {
	return model.RefuseInput("workbook_too_complex",
		"the workbook has too many {things}; copy the table's values into a new workbook, or save it as CSV", "things", what)
}

func rowTooLarge() *model.Refusal {
	return model.RefuseInput("row_too_large.workbook", "a row of the workbook holds more than {limit}; shorten or delete its longest cell",
		"limit", sheet.SizeText(sheet.MaxRowBytes))
}

// asDamage blames the workbook for a failure to read it, unless the disk or the caller is the cause.
func asDamage(err error, code, detail string) error {
	var disk *fs.PathError
	var refusal *model.Refusal
	switch {
	case err == nil, errors.As(err, &disk), errors.As(err, &refusal),
		errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, bufio.ErrTooLong):
		return rowTooLarge()
	}
	return damaged(code, detail)
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func openArchive(file *io.SectionReader, limits sheet.Limits) (*archive, error) {
	z, err := sheet.OpenZip(file, maxDirectoryBytes, tooComplex("parts"))
	if err != nil {
		return nil, asDamage(err, "damage.zip", "it is cut short or is not a whole zip")
	}
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &archive{parts: map[string]*zip.File{}}
	// The stated sizes can be trusted: archive/zip fails a part that outgrows its own.
	room := uint64(limits.UnzippedBytes)
	for _, part := range z.File {
		if part.UncompressedSize64 > room {
			return nil, limits.TooMuchText()
		}
		room -= part.UncompressedSize64
		if part.Flags&1 != 0 {
			return nil, PasswordProtected()
		}
		a.parts[partKey(part.Name)] = part
		a.unzipped += int64(part.UncompressedSize64)
	}
	return a, nil
}

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// relations lists what a part refers to, with each Target as a partKey and each Type as its last word.
func (a *archive) relations(owner string) ([]relation, error) {
	dir, name := path.Split(owner)
	var list struct{ Relationship []relation }
	err := decodePart(a.parts[dir+"_rels/"+name+".rels"], &list)
	for i := range list.Relationship {
		rel := &list.Relationship[i]
		if !strings.HasPrefix(rel.Target, "/") {
			rel.Target = path.Join(dir, rel.Target)
		}
		rel.Type, rel.Target = path.Base(rel.Type), partKey(rel.Target)
	}
	return list.Relationship, err
}

func (a *archive) readIndex() error {
	has := func(name string) bool { return a.parts[name] != nil }
	roots, err := a.relations("")
	if err != nil {
		return err
	}
	main := "xl/workbook.xml"
	for _, rel := range roots {
		if rel.Type == "officeDocument" {
			main = rel.Target
		}
	}
	switch {
	case has("xl/workbook.bin"):
		return model.RefuseInput("unsupported_format.xlsb",
			"the file is a binary Excel workbook (.xlsb), which cannot be imported; save the table as .xlsx or CSV")
	case !has(main), has("word/document.xml"), has("ppt/presentation.xml"):
		return sheet.UnrecognisedError{Refusal: damaged("damage.no_sheet_list", "its list of sheets is missing")}
	}
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := decodePart(a.parts[main], &book); err != nil {
		return err
	}
	if len(book.Sheets) > maxSheets {
		return tooComplex("sheets")
	}
	a.formats.date1904, a.formats.uncalculated = book.Properties.Date1904, book.Calculation.OnLoad
	rels, err := a.relations(main)
	if err != nil {
		return err
	}
	byID, byType := map[string]relation{}, map[string]string{"sharedStrings": "xl/sharedstrings.xml", "styles": "xl/styles.xml"}
	for _, rel := range rels {
		byID[rel.ID], byType[rel.Type] = rel, rel.Target
	}
	a.strings = a.parts[byType["sharedStrings"]]
	taken := map[string]bool{}
	for _, s := range book.Sheets {
		entry, rel := sheetEntry{name: s.Name, hidden: s.State != "" && s.State != "visible"}, byID[s.ID]
		// A sheet that names no part is a module of macros.
		if rel.Type == "worksheet" || rel.Type == "" && !entry.hidden && s.ID != "" {
			entry.part = a.parts[rel.Target]
			if entry.part == nil || taken[rel.Target] {
				return damaged("damage.no_sheet", "a sheet is missing").At(s.Name, 0)
			}
			taken[rel.Target] = true
		}
		a.sheets = append(a.sheets, entry)
	}
	return decodePart(a.parts[byType["styles"]], &a.formats.styles)
}

// decodePart reads a small part to its end, where its checksum is tested. An absent part is empty.
func decodePart(part *zip.File, into any) error {
	if part == nil {
		return nil
	}
	if part.UncompressedSize64 > maxIndexBytes {
		return tooComplex("styles, names or sheets")
	}
	r, err := openPart(part)
	if err != nil {
		return err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	// encoding/xml spends a hundred bytes on each level of nesting and each attribute, without limit.
	check := newXMLScanner(bytes.NewReader(data))
	for check.scan() {
	}
	if check.err != nil {
		return errMalformed
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// Whatever the part declares, openPart has made it UTF-8.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	return decoder.Decode(into)
}
