package xlsx

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// What reading is taken to hold: a multiple of the unzipped size, up to what the
// limits on styles, shared strings and merged ranges allow.
const (
	memoryPerByte = 4
	maxMemory     = 160 << 20
)

// worksheet is a sheet on its way to being imported.
type worksheet struct {
	sheetEntry
	// from and to are where its rows lie in the spool.
	from, to int64
	rows     int     // that are not empty
	merges   []merge // by top row
	search   sheet.HeaderSearch
}

// workbook is one workbook being read.
type workbook struct {
	*sheet.Reading
	ctx   context.Context
	spool *rowSpool
}

// Read yields the changes in a workbook's sheets.
func Read(ctx context.Context, file *io.SectionReader, into *sheet.Reading) error {
	w := &workbook{Reading: into, ctx: ctx, spool: newRowSpool(into.TempDir)}
	defer w.spool.remove()
	a, err := openArchive(file, w.Limits)
	if err != nil {
		return err
	}
	held := int(min(memoryPerByte*a.unzipped, maxMemory))
	defer w.Memory.Return(held)
	if err := w.Memory.Take(held); err != nil {
		return err
	}
	if err := a.readIndex(); err != nil {
		return asDamage(err, "damage.lists", "its list of sheets or styles cannot be read")
	}
	sheets, err := w.chooseSheets(a.sheets)
	if err != nil {
		return err
	}
	if err := w.parseAll(a, sheets); err != nil {
		return err
	}
	sheets, err = w.findHeaders(sheets)
	if err != nil {
		return err
	}
	for _, s := range sheets {
		t := w.NewTable(s.name, "", &s.search)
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

func (w *workbook) chooseSheets(all []sheetEntry) (chosen []*worksheet, err error) {
	var names model.Sample
	want := strings.TrimSpace(w.Sheet)
	for _, s := range all {
		names.Add("%.64q", s.name)
		switch {
		case s.part == nil:
			w.Warn(s.name, "sheet_left_out.no_cells", "left out, because it has no cells")
		case want != "":
			if s.name == w.Sheet || chosen == nil && strings.EqualFold(strings.TrimSpace(s.name), want) {
				chosen = []*worksheet{{sheetEntry: s}}
			}
		case s.hidden:
			w.Warn(s.name, "sheet_left_out.hidden", "left out, because it is hidden; unhide it or name it with --sheet to import it")
		default:
			chosen = append(chosen, &worksheet{sheetEntry: s})
		}
	}
	switch {
	case chosen != nil:
		return chosen, nil
	case want != "":
		return nil, model.RefuseInput("sheet_not_found", "the workbook has no sheet of cells named {sheet}; its sheets are {sheets}",
			"sheet", model.Quote(want, 64), "sheets", names)
	}
	return nil, model.RefuseInput("empty_file.hidden", "the workbook has no visible sheet of cells; unhide one, or name it with --sheet")
}

// parseAll puts the sheets' rows in the spool.
func (w *workbook) parseAll(a *archive, sheets []*worksheet) error {
	p := &parser{ctx: w.ctx, limits: w.Limits, formats: &a.formats, strings: newSharedStrings(w.TempDir), spool: w.spool}
	defer p.strings.remove()
	if a.strings != nil {
		if err := p.strings.parse(w.ctx, a.strings); err != nil {
			return asDamage(err, "damage.text", "its text is cut short or altered")
		}
	}
	for _, s := range sheets {
		if err := p.parseSheet(s); err != nil {
			err = asDamage(err, "damage.sheet", "a sheet is cut short or altered")
			if refusal, ok := errors.AsType[*model.Refusal](err); ok {
				return refusal.At(s.name, 0)
			}
			return err
		}
	}
	return nil
}

// findHeaders returns the sheets that have a header, and refuses whatever can
// be refused before any of their rows is yielded.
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
			under, err := w.rowsUnder(s, h.Row)
			if err != nil {
				return nil, err
			}
			rows += under
		case s.search.Seen == 0:
			w.Warn(s.name, "sheet_left_out.empty", "left out, because it is empty")
		default:
			w.Warn(s.name, "sheet_left_out.no_header", "left out, because it has no header with app, env, key and value")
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
		return nil, model.RefuseInput("empty_file.workbook",
			"the workbook is empty; it needs a header row and at least one row of settings")
	}
	return nil, sheet.NoHeader()
}

// rowsUnder counts the rows after the header that are not empty.
func (w *workbook) rowsUnder(s *worksheet, header int) (int, error) {
	under := s.rows
	err := w.spool.replay(s.from, s.to, func(rec *sheet.Record) (bool, error) {
		under--
		return rec.Number >= header, nil
	})
	return under, err
}

// records calls visit for each row that is not empty, until it is done.
func (w *workbook) records(s *worksheet, visit func(*sheet.Record) (done bool, err error)) error {
	merger := merger{waiting: s.merges}
	return w.spool.replay(s.from, s.to, func(rec *sheet.Record) (bool, error) {
		if err := w.ctx.Err(); err != nil {
			return false, err
		}
		own, err := merger.apply(rec)
		if err != nil || !own {
			return false, err
		}
		return visit(rec)
	})
}
