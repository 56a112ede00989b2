package xlsx

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// What excelize may hold in memory. It unzips the rest to temporary files.
const (
	inMemoryBytes   = 16 << 20 // of one part, and four times this of all sheets
	inMemoryStrings = 500_000  // each costs some 250 bytes, however short it is
)

// What reading is taken to hold: a multiple of the unzipped size, up to where the limits above cut in.
const (
	memoryPerByte = 4
	maxMemory     = 160 << 20
)

// worksheet is a sheet on its way to being imported.
type worksheet struct {
	sheetEntry
	index  int // in the extract
	layout *layout
	search sheet.HeaderSearch
}

// reading is a workbook before excelize has opened it.
type reading struct {
	*sheet.Reading
	ctx context.Context
}

// workbook reads cells through excelize.
type workbook struct {
	*reading
	file    *excelize.File
	formats *cellFormats
	spilled bool // the shared strings are in a temporary file
}

// Read yields the changes in a workbook's sheets.
func Read(ctx context.Context, file *io.SectionReader, into *sheet.Reading) error {
	r := &reading{into, ctx}
	a, err := openArchive(file, r.Limits)
	if err != nil {
		return err
	}
	held := int(min(memoryPerByte*a.unzipped, maxMemory))
	defer r.Memory.Return(held)
	if err := r.Memory.Take(held); err != nil {
		return err
	}
	if err := a.readIndex(); err != nil {
		return asDamage(err, "its list of sheets or styles cannot be read")
	}
	sheets, err := r.chooseSheets(a.sheets)
	if err != nil {
		return err
	}
	if err := r.surveyAll(a, sheets); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(r.TempDir, "sluice-sheet-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w, err := r.openWorkbook(a, sheets, dir)
	if err != nil {
		return err
	}
	defer w.file.Close()
	if sheets, err = w.findHeaders(sheets); err != nil {
		return err
	}
	for _, s := range sheets {
		t := r.NewTable(s.name, "", &s.search)
		err := w.records(s, func(rec *sheet.Record) (bool, error) {
			if rec.Number <= s.search.Best.Row {
				return false, nil
			}
			return false, t.Add(rec)
		})
		if err != nil {
			return err
		}
		t.Finish()
	}
	return nil
}

func (r *reading) chooseSheets(all []sheetEntry) (chosen []*worksheet, err error) {
	var names sheet.Sample
	want := strings.TrimSpace(r.Sheet)
	for _, s := range all {
		names.Add("%.64q", s.name)
		switch {
		case s.part == nil:
			r.Warn(s.name, "left out, because it has no cells")
		case want != "":
			if s.name == r.Sheet || chosen == nil && strings.EqualFold(strings.TrimSpace(s.name), want) {
				chosen = []*worksheet{{sheetEntry: s}}
			}
		case s.hidden:
			r.Warn(s.name, "left out, because it is hidden; unhide it or name it with --sheet to import it")
		default:
			chosen = append(chosen, &worksheet{sheetEntry: s, index: len(chosen)})
		}
	}
	switch {
	case chosen != nil:
		return chosen, nil
	case want != "":
		return nil, model.RefuseInput("sheet_not_found", "the workbook has no sheet of cells named %.64q; its sheets are %s", want, names)
	}
	return nil, model.RefuseInput("empty_file", "the workbook has no visible sheet of cells; unhide one, or name it with --sheet")
}

func (r *reading) surveyAll(a *archive, sheets []*worksheet) (err error) {
	v := &survey{ctx: r.ctx, limits: r.Limits}
	if a.strings != nil {
		if err := v.sharedStrings(a.strings); err != nil {
			return asDamage(err, "its text is cut short or altered")
		}
		a.stringCount = len(v.strings)
	}
	for _, s := range sheets {
		if s.layout, err = v.sheet(s.part); err != nil {
			err = asDamage(err, "a sheet is cut short or altered")
			if refusal, ok := errors.AsType[*model.Refusal](err); ok {
				return refusal.At(s.name, 0)
			}
			return err
		}
	}
	return nil
}

func (r *reading) openWorkbook(a *archive, sheets []*worksheet, dir string) (*workbook, error) {
	extract := filepath.Join(dir, "extract.xlsx")
	if err := a.writeExtract(extract, sheets); err != nil {
		return nil, asDamage(err, "its zip is altered")
	}
	limit, held := uint64(inMemoryBytes), uint64(0)
	for _, s := range sheets {
		if s.part.UncompressedSize64 <= inMemoryBytes {
			held += s.part.UncompressedSize64
		}
	}
	if held > 4*inMemoryBytes {
		limit = 4 * inMemoryBytes / uint64(len(sheets))
	}
	if a.stringCount > inMemoryStrings {
		limit = min(limit, a.strings.UncompressedSize64-1)
	}
	file, err := excelize.OpenFile(extract, excelize.Options{
		RawCellValue: true, TmpDir: dir, UnzipXMLSizeLimit: int64(limit),
		UnzipSizeLimit: r.Limits.UnzippedBytes + inMemoryBytes,
	})
	if err != nil {
		return nil, asDamage(err, "it cannot be opened")
	}
	return &workbook{r, file, &a.formats, a.strings != nil && a.strings.UncompressedSize64 > limit}, nil
}

// findHeaders returns the sheets that have a header, and refuses whatever can
// be refused before the slow read of their rows.
func (w *workbook) findHeaders(sheets []*worksheet) (tables []*worksheet, err error) {
	var faults, nearest []model.Fault
	rows, empty := 0, true
	for _, s := range sheets {
		s.search.Options = w.Options
		err := w.records(s, func(rec *sheet.Record) (bool, error) {
			return !sheet.AllBlank(rec.Cells) && s.search.Look(rec.Number, rec.Cells), nil
		})
		if err != nil {
			return nil, err
		}
		h := &s.search.Best
		empty = empty && s.search.Seen == 0
		switch {
		case h.Recognisable():
			faults = append(faults, h.Faults(s.name, w.Options)...)
			tables = append(tables, s)
			for row := range s.layout.all() {
				rows += flag(row.number > h.Row)
			}
		case s.search.Seen == 0:
			w.Warn(s.name, "left out, because it is empty")
		default:
			w.Warn(s.name, "left out, because it has no header with app, env, key and value")
			if nearest == nil && h.Required() > 0 {
				nearest = h.Faults(s.name, w.Options)
			}
		}
	}
	if rows > w.Limits.Rows {
		faults = append(faults, w.Limits.TooManyRows().Faults...)
	}
	switch {
	case faults != nil:
		return nil, &model.Refusal{Faults: faults}
	case tables != nil:
		return tables, nil
	case nearest != nil:
		return nil, &model.Refusal{Faults: nearest}
	case empty:
		return nil, model.RefuseInput("empty_file", "the workbook is empty; it needs a header row and at least one row of settings")
	}
	return nil, sheet.NoHeader()
}

// records calls visit for each row that is not empty, until it is done.
func (w *workbook) records(s *worksheet, visit func(*sheet.Record) (done bool, err error)) error {
	rows, err := w.file.Rows(strconv.Itoa(s.index))
	if err != nil {
		return err
	}
	defer rows.Close()
	merger := merger{waiting: s.layout.merges}
	var rec sheet.Record
	for row := range s.layout.all() {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		for ; rec.Number < row.number; rec.Number++ {
			if !rows.Next() {
				return w.disagreement(s, row.number)
			}
			if rec.Cells, err = rows.Columns(); err != nil {
				return w.disagreement(s, row.number)
			}
		}
		if !w.interpret(&rec, row) {
			return w.disagreement(s, row.number)
		}
		own, err := merger.apply(&rec)
		if err != nil {
			return err
		}
		if own {
			if done, err := visit(&rec); done || err != nil {
				return err
			}
		}
	}
	return nil
}

// interpret replaces stored values with what the person sees. It reports
// whether excelize found the cells that the survey did.
func (w *workbook) interpret(rec *sheet.Record, row *rowMarks) bool {
	rec.Hidden, rec.Faults = row.hidden, rec.Faults[:0]
	if short := row.marks[len(row.marks)-1].at + 1 - len(rec.Cells); short > 0 {
		rec.Cells = append(rec.Cells, make([]string, short)...)
	}
	for _, m := range row.marks {
		text, fault := w.formats.show(m, rec.Cells[m.at])
		if fault != nil {
			rec.Faults = append(rec.Faults, sheet.CellFault{At: m.at, Fault: fault})
		} else if rec.Cells[m.at] == "" {
			return false
		}
		rec.Cells[m.at] = text
	}
	return true
}

// disagreement explains why excelize missed something that the survey saw.
func (w *workbook) disagreement(s *worksheet, row int) error {
	if w.spilled {
		// excelize drops the error when it cannot write its file of strings.
		return fmt.Errorf("read %s: its text did not come back from the temporary folder; check that the folder has free space",
			model.Origin{Sheet: s.name, Line: row})
	}
	return damaged("a row cannot be read").At(s.name, row)
}
