package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// Read yields the changes in a text file.
func Read(ctx context.Context, file *io.SectionReader, into *sheet.Reading) error {
	if err := rehearse(ctx, file, into.Options); err != nil {
		return err
	}
	return read(ctx, file, into)
}

// rehearse reads a file that has more lines than the limit of rows once without
// handing the rows over, so that a caller who keeps them is not filled up only to be refused.
func rehearse(ctx context.Context, file *io.SectionReader, opts sheet.Options) error {
	var ends lineEnds
	if _, err := io.Copy(&ends, fromStart(file)); err != nil {
		return err
	}
	// A header and the limit's worth of rows, each with its line end, is the usual largest file.
	lines := max(ends.cr, ends.lf)
	if lines <= opts.Limits.Rows || (lines == opts.Limits.Rows+1 && ends.closed) {
		return nil
	}
	return read(ctx, file, sheet.NewReading(opts, func(*model.Change) error { return nil }))
}

func fromStart(file *io.SectionReader) io.Reader { return io.NewSectionReader(file, 0, file.Size()) }

type lineEnds struct {
	cr, lf int
	closed bool // the last byte ends a line
}

func (l *lineEnds) Write(p []byte) (int, error) {
	l.cr, l.lf = l.cr+bytes.Count(p, []byte("\r")), l.lf+bytes.Count(p, []byte("\n"))
	l.closed = bytes.HasSuffix(p, []byte("\n"))
	return len(p), nil
}

func read(ctx context.Context, file *io.SectionReader, r *sheet.Reading) error {
	if r.Sheet != "" {
		r.Warn("", "sheet_ignored", "--sheet is ignored, because a text file has no sheets")
	}
	cs, err := chooseCharset(file, r)
	if err != nil {
		return err
	}
	s, search, err := findHeader(ctx, file, cs, r.Options)
	if err != nil {
		return err
	}
	t := r.NewTable("", string(rune(s.delimiter)), search)
	for s.scan() {
		if s.record.Number%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if s.text == "" {
			continue
		}
		if !cs.valid(s.text) {
			return cs.refusal().At("", s.record.Number)
		}
		if err := t.Add(&s.record); err != nil {
			return err
		}
	}
	t.Finish()
	return scanFailure(s)
}

func scanFailure(s *csvScanner) error {
	switch err := s.lines.Err(); {
	case errors.Is(err, errUnclosedQuote):
		return model.RefuseInput("unclosed_quote",
			"a double quote opens a cell and is not closed, so the rows after it cannot be told apart; "+
				"close it, and double each quote inside the cell").At("", s.record.Number)
	case errors.Is(err, bufio.ErrTooLong):
		return model.RefuseInput("row_too_large",
			"the row is longer than {limit}; look for a double quote that is not closed, or shorten its cells",
			"limit", sheet.SizeText(sheet.MaxRowBytes)).At("", s.record.Number)
	default:
		return err
	}
}
