package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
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

	stringCount int // set by the survey
}

type sheetEntry struct {
	name   string
	hidden bool
	part   *zip.File // nil for a chart
}

func damaged(detail string) *Refusal {
	return refuse("damaged_workbook", "the workbook is damaged (%s); open it in a spreadsheet, check that every row is there and save it again", detail)
}

func tooComplex(what string) *Refusal {
	return refuse("workbook_too_complex", "the workbook has too many %s; copy the table's values into a new workbook, or save it as CSV", what)
}

// asDamage blames the workbook for a failure to read it, unless the disk or the caller is the cause.
func asDamage(err error, detail string) error {
	var disk *fs.PathError
	var refusal *Refusal
	switch {
	case err == nil, errors.As(err, &disk), errors.As(err, &refusal),
		errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, bufio.ErrTooLong):
		return rowTooLarge()
	}
	return damaged(detail)
}

// meteredFile fails reads once its allowance is spent.
type meteredFile struct {
	io.ReaderAt
	left int64
}

func (m *meteredFile) ReadAt(p []byte, off int64) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, tooComplex("parts")
	}
	return m.ReaderAt.ReadAt(p, off)
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func openArchive(file *io.SectionReader, limits Limits) (*archive, error) {
	metered := &meteredFile{file, maxDirectoryBytes}
	z, err := zip.NewReader(metered, file.Size())
	if err != nil {
		return nil, asDamage(err, "it is cut short or is not a whole zip")
	}
	metered.left = 1 << 62
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &archive{parts: map[string]*zip.File{}}
	// The stated sizes can be trusted: archive/zip fails a part that outgrows its own.
	room := uint64(limits.UnzippedBytes)
	for _, part := range z.File {
		if part.UncompressedSize64 > room {
			return nil, tooMuchText(limits)
		}
		room -= part.UncompressedSize64
		if part.Flags&1 != 0 {
			return nil, passwordProtected()
		}
		a.parts[partKey(part.Name)] = part
	}
	return a, asDamage(a.readIndex(), "its list of sheets or styles cannot be read")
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
	if !has(main) || has("xl/workbook.bin") || has("word/document.xml") || has("ppt/presentation.xml") {
		return foreignZip(has)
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
		if rel.Type == "worksheet" || rel.Type == "" && !entry.hidden {
			if entry.part = a.parts[rel.Target]; entry.part == nil || taken[rel.Target] {
				return damaged("a sheet is missing").at(s.Name, 0)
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
	r, err := part.Open()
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
	return xml.Unmarshal(data, into)
}

// writeExtract writes a workbook of the given sheets alone, named "0", "1" and
// so on, without unzipping them. excelize loads whatever else a workbook holds
// (pictures, pivot caches) into memory, as it does sheets at unusual paths.
func (a *archive) writeExtract(name string, sheets []*worksheet) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	const relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	z := zip.NewWriter(file)
	var list, rels strings.Builder
	for i, s := range sheets {
		fmt.Fprintf(&list, `<sheet name="%d" sheetId="%d" r:id="s%[1]d"/>`, i, i+1)
		fmt.Fprintf(&rels, `<Relationship Id="s%d" Target="worksheets/sheet%[1]d.xml"/>`, i)
		if err := copyPart(z, fmt.Sprintf("xl/worksheets/sheet%d.xml", i), s.part); err != nil {
			return err
		}
	}
	if a.strings != nil {
		if err := copyPart(z, "xl/sharedStrings.xml", a.strings); err != nil {
			return err
		}
	}
	const relationList = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
	for part, content := range map[string]string{
		"_rels/.rels":                fmt.Sprintf(relationList, `<Relationship Id="w" Type="`+relationTypes+`/officeDocument" Target="xl/workbook.xml"/>`),
		"xl/_rels/workbook.xml.rels": fmt.Sprintf(relationList, rels.String()),
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + relationTypes + `">` +
			"<sheets>" + list.String() + "</sheets></workbook>",
	} {
		w, err := z.Create(part)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, content); err != nil {
			return err
		}
	}
	return errors.Join(z.Close(), file.Close())
}

func copyPart(z *zip.Writer, name string, part *zip.File) error {
	renamed := *part
	renamed.Name, renamed.Extra = name, nil
	return z.Copy(&renamed)
}
