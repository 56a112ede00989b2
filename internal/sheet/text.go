package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

// sepLine is Excel's way to state the delimiter. Excel does not show it as a row.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([\t -!#-~])"?[,;\t]*(?:\r\n|\r|\n)`)

// rehearseText reads a file that has more lines than the limit of rows once without
// handing the rows over, so that a caller who keeps them is not filled up only to be refused.
func (r *reading) rehearseText(file *io.SectionReader, head []byte) error {
	var ends lineEnds
	if _, err := io.Copy(&ends, io.NewSectionReader(file, 0, file.Size())); err != nil || max(ends.cr, ends.lf) <= r.opts.Limits.Rows {
		return err
	}
	// A header and the limit's worth of rows, each with its line end, is the usual largest file.
	if max(ends.cr, ends.lf) == r.opts.Limits.Rows+1 && ends.closed {
		return nil
	}
	rehearsal := &reading{ctx: r.ctx, opts: r.opts, each: func(*Row) error { return nil }}
	return rehearsal.readText(file, head)
}

type lineEnds struct {
	cr, lf int
	closed bool // the last byte ends a line
}

func (l *lineEnds) Write(p []byte) (int, error) {
	l.cr, l.lf = l.cr+bytes.Count(p, []byte("\r")), l.lf+bytes.Count(p, []byte("\n"))
	l.closed = bytes.HasSuffix(p, []byte("\n"))
	return len(p), nil
}

func (r *reading) readText(file *io.SectionReader, head []byte) error {
	if r.opts.Sheet != "" {
		r.warn("", "--sheet is ignored, because a text file has no sheets")
	}
	cs, err := r.chooseCharset(file, head)
	if err != nil {
		return err
	}
	s, search, err := r.findTextHeader(file, cs)
	if err != nil {
		return err
	}
	t := r.newTable("", string(rune(s.delimiter)), search)
	for s.scan() {
		if s.record.number%1024 == 0 && r.ctx.Err() != nil {
			return r.ctx.Err()
		}
		if s.text == "" {
			continue
		}
		if !cs.valid(s.text) {
			return cs.refusal().at("", s.record.number)
		}
		if err := t.add(&s.record); err != nil {
			return err
		}
	}
	t.finish()
	return scanFailure(s)
}

// findTextHeader returns a scanner that stands just after the header. The
// delimiter is the one that makes a header, so the data has no say in it.
func (r *reading) findTextHeader(file *io.SectionReader, cs charset) (*csvScanner, *headerSearch, error) {
	start, err := io.ReadAll(io.LimitReader(cs.open(file), 512))
	if err != nil {
		return nil, nil, err
	}
	delimiters, skip := []byte(",;\t"), 0
	if m := sepLine.FindSubmatch(start); m != nil {
		delimiters, skip = m[1], len(m[0])
	}
	var nearest header
	var failure error // why a search ended early
	empty := true
	for _, delimiter := range delimiters {
		text := cs.open(file)
		if _, err := io.CopyN(io.Discard, text, int64(skip)); err != nil {
			return nil, nil, err
		}
		s, search := newCSVScanner(text, delimiter), &headerSearch{opts: r.opts}
		stopped := r.searchText(s, search, cs)
		if refusal := (*Refusal)(nil); stopped != nil && !errors.As(stopped, &refusal) {
			return nil, nil, stopped
		}
		if search.found {
			if problems := search.best.problems("", r.opts); problems != nil {
				return nil, nil, &Refusal{problems}
			}
			return s, search, nil
		}
		if search.best.required() > nearest.required() {
			nearest = search.best
		}
		if delimiter == delimiters[0] {
			failure, empty = stopped, search.seen == 0
		}
	}
	switch foreign := foreignText(string(start)); {
	case foreign != nil && !nearest.recognisable():
		return nil, nil, foreign
	case failure != nil && !nearest.recognisable():
		return nil, nil, failure
	case nearest.required() > 0:
		return nil, nil, &Refusal{nearest.problems("", r.opts)}
	case empty:
		return nil, nil, refuse("empty_file", "the file is empty; it needs a header row and at least one row of settings")
	}
	return nil, nil, noHeader()
}

func (r *reading) searchText(s *csvScanner, search *headerSearch, cs charset) error {
	// Empty rows do not count towards headerSearchRows, so they need a bound of their own.
	for s.record.number < MaxRows && s.scan() {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if !cs.valid(s.text) {
			return cs.refusal().at("", s.record.number)
		}
		if !allBlank(s.record.cells) && search.look(s.record.number, s.record.cells) {
			return nil
		}
	}
	return scanFailure(s)
}

func scanFailure(s *csvScanner) error {
	switch err := s.lines.Err(); {
	case errors.Is(err, errUnclosedQuote):
		return refuse("unclosed_quote", "a double quote opens a cell and is not closed, so the rows after it cannot be told apart; "+
			"close it, and double each quote inside the cell").at("", s.record.number)
	case errors.Is(err, bufio.ErrTooLong):
		return refuse("row_too_large", "the row is longer than %s; look for a double quote that is not closed, or shorten its cells",
			sizeText(maxRowBytes)).at("", s.record.number)
	default:
		return err
	}
}
