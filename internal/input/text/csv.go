package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// csvScanner splits delimited text into records. encoding/csv will not do: it
// turns CRLF inside a value into LF, holds a line of any length, hides empty
// rows from the count, and takes a bare quote (5" disk) only in a mode that lets
// an unclosed one swallow the file.
type csvScanner struct {
	lines     *bufio.Scanner
	delimiter byte
	stops     [256]bool // bytes that end an unquoted cell
	spans     []span
	text      string // the current record as written
	record    sheet.Record
}

// span is where a cell lies in its record, quotes included.
type span struct {
	from, to int32
	quoted   bool
	stray    bool // text follows the closing quote
}

var (
	errUnclosedQuote = errors.New("unclosed quote")
	strayQuote       = &model.Fault{Code: "stray_quote",
		Message: "text follows the cell's closing quote; put double quotes around the whole cell and double each quote inside it"}
)

func newCSVScanner(text io.Reader, delimiter byte) *csvScanner {
	s := &csvScanner{lines: sheet.NewRowScanner(text), delimiter: delimiter}
	s.stops[delimiter], s.stops['\r'], s.stops['\n'] = true, true, true
	s.lines.Split(s.split)
	return s
}

// scan moves to the next record. After it returns false, record.Number is the
// row at which it stopped.
func (s *csvScanner) scan() bool {
	rec := &s.record
	rec.Number++
	if !s.lines.Scan() {
		return false
	}
	s.text = s.lines.Text() // the cells share this one allocation
	rec.Cells, rec.Faults = rec.Cells[:0], rec.Faults[:0]
	for i, sp := range s.spans {
		cell := s.text[sp.from:sp.to]
		switch {
		case sp.stray:
			rec.Faults = append(rec.Faults, sheet.CellFault{At: i, Fault: strayQuote})
		case sp.quoted:
			cell = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
		}
		rec.Cells = append(rec.Cells, cell)
	}
	return true
}

func (s *csvScanner) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	s.spans = s.spans[:0]
	for i := 0; ; i++ {
		from, closed := i, i
		if i < len(data) && data[i] == '"' {
			closed = afterQuoted(data, i)
			if closed < 0 {
				if atEOF {
					err = errUnclosedQuote
				}
				return 0, nil, err
			}
		}
		for i = closed; i < len(data) && !s.stops[data[i]]; {
			i++
		}
		if i+1 >= len(data) && !atEOF {
			return 0, nil, nil // the next byte may be the LF of a CRLF
		}
		sp := span{from: int32(from), to: int32(i), quoted: closed > from, stray: closed > from && i > closed}
		if sp.stray && bytes.ContainsAny(data[from:closed], "\r\n") {
			// The quote that seemed to close this cell opens one in a later row.
			return 0, nil, errUnclosedQuote
		}
		s.spans = append(s.spans, sp)
		switch {
		case i == len(data):
			return i, data, nil
		case data[i] == s.delimiter:
		case data[i] == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		default:
			return i + 1, data[:i], nil
		}
	}
}

// afterQuoted returns the position after the quote that closes the one at open, or -1.
func afterQuoted(data []byte, open int) int {
	for i := open + 1; ; i++ {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return -1
		}
		i += n + 1
		if i == len(data) || data[i] != '"' {
			return i
		}
	}
}
