package text

import (
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// sepLine is Excel's way to state the delimiter. Excel does not show it as a row.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([\t -!#-~])"?[,;\t]*(?:\r\n|\r|\n)`)

// findHeader returns a scanner that stands just after the header. The
// delimiter is the one that makes a header, so the data has no say in it.
func findHeader(ctx context.Context, file *io.SectionReader, cs charset, opts sheet.Options) (*csvScanner, *sheet.HeaderSearch, error) {
	start, err := io.ReadAll(io.LimitReader(cs.open(file), 512))
	if err != nil {
		return nil, nil, err
	}
	delimiters, skip := []byte(",;\t"), 0
	if m := sepLine.FindSubmatch(start); m != nil {
		delimiters, skip = m[1], len(m[0])
	}
	var nearest sheet.Header
	var failure *model.Refusal // why the first search ended early
	empty := true
	for _, delimiter := range delimiters {
		text := cs.open(file)
		if _, err := io.CopyN(io.Discard, text, int64(skip)); err != nil {
			return nil, nil, err
		}
		s, search := newCSVScanner(text, delimiter), &sheet.HeaderSearch{Options: opts}
		err := searchRecords(ctx, s, search, cs)
		refusal, refused := errors.AsType[*model.Refusal](err)
		if err != nil && !refused {
			return nil, nil, err
		}
		if search.Found {
			if faults := search.Best.Faults("", opts); faults != nil {
				return nil, nil, &model.Refusal{Faults: faults}
			}
			return s, search, nil
		}
		if search.Best.Required() > nearest.Required() {
			nearest = search.Best
		}
		if delimiter == delimiters[0] {
			failure, empty = refusal, search.Seen == 0
		}
	}
	if nearest.Recognisable() {
		return nil, nil, &model.Refusal{Faults: nearest.Faults("", opts)}
	}
	switch {
	case failure != nil:
	case nearest.Required() > 0:
		failure = &model.Refusal{Faults: nearest.Faults("", opts)}
	case empty:
		failure = model.RefuseInput("empty_file", "the file is empty; it needs a header row and at least one row of settings")
	default:
		failure = sheet.NoHeader()
	}
	return nil, nil, sheet.UnrecognisedError{Refusal: failure}
}

func searchRecords(ctx context.Context, s *csvScanner, search *sheet.HeaderSearch, cs charset) error {
	// Empty rows do not count towards the search's own bound, so they need another.
	for s.record.Number < model.MaxRows && s.scan() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !cs.valid(s.text) {
			return cs.refusal().At("", s.record.Number)
		}
		if !sheet.AllBlank(s.record.Cells) && search.Look(s.record.Number, s.record.Cells) {
			return nil
		}
	}
	return scanFailure(s)
}
