package xlsx

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// rowSpool keeps parsed rows in a temporary file until the whole workbook is known to be sound.
//
// A row is its length, its number and whether it is hidden, followed by its cells that are not
// empty. A cell is its position, its fault's place in cellFaults, and the length and bytes of its text.
type rowSpool struct {
	*tempFile
	row []byte // being built
}

const (
	lengthBytes     = 4
	rowHeaderBytes  = 5
	cellHeaderBytes = 7
)

var littleEndian = binary.LittleEndian

func newRowSpool(dir string) *rowSpool { return &rowSpool{tempFile: newTempFile(dir)} }

func (s *rowSpool) startRow(number int, hidden bool) {
	s.row = littleEndian.AppendUint32(s.row[:0], 0) // endRow sets the length
	s.row = littleEndian.AppendUint32(s.row, uint32(number))
	if hidden {
		s.row = append(s.row, 1)
	} else {
		s.row = append(s.row, 0)
	}
}

func (s *rowSpool) addCell(at int, text []byte, fault *model.Fault) {
	s.row = littleEndian.AppendUint16(s.row, uint16(at))
	s.row = append(s.row, byte(slices.Index(cellFaults, fault)))
	s.row = littleEndian.AppendUint32(s.row, uint32(len(text)))
	s.row = append(s.row, text...)
}

func (s *rowSpool) endRow() error {
	littleEndian.PutUint32(s.row, uint32(len(s.row)-lengthBytes))
	return s.add(s.row)
}

// replay calls visit for the rows between two offsets, until it is done. The record is reused.
func (s *rowSpool) replay(from, to int64, visit func(*sheet.Record) (done bool, err error)) error {
	rows := bufio.NewReaderSize(io.NewSectionReader(s, from, to-from), int(min(to-from, 64<<10)))
	var rec sheet.Record
	for from < to {
		if err := s.readRow(rows); err != nil {
			return fmt.Errorf("read a sheet back from the temporary folder: %w", err)
		}
		from += int64(lengthBytes + len(s.row))
		decodeRow(s.row, &rec)
		if done, err := visit(&rec); done || err != nil {
			return err
		}
	}
	return nil
}

func (s *rowSpool) readRow(rows io.Reader) error {
	if _, err := io.ReadFull(rows, s.row[:lengthBytes]); err != nil {
		return err
	}
	// The row was built in this buffer, so it fits.
	s.row = s.row[:littleEndian.Uint32(s.row)]
	_, err := io.ReadFull(rows, s.row)
	return err
}

// decodeRow gives each cell a string of its own, so that keeping one does not keep an ignored
// column too. A cell that repeats the one above it, as app and env do, shares that one's.
func decodeRow(row []byte, rec *sheet.Record) {
	above := rec.Cells
	rec.Number, rec.Hidden = int(littleEndian.Uint32(row)), row[4] == 1
	rec.Cells, rec.Faults = rec.Cells[:0], rec.Faults[:0]
	for rest := row[rowHeaderBytes:]; len(rest) > 0; {
		at, fault := int(littleEndian.Uint16(rest)), cellFaults[rest[2]]
		end := cellHeaderBytes + littleEndian.Uint32(rest[3:])
		text := rest[cellHeaderBytes:end]
		rest = rest[end:]
		for len(rec.Cells) < at {
			rec.Cells = append(rec.Cells, "")
		}
		if at < len(above) && above[at] == string(text) {
			rec.Cells = append(rec.Cells, above[at])
		} else {
			rec.Cells = append(rec.Cells, string(text))
		}
		if fault != nil {
			rec.Faults = append(rec.Faults, sheet.CellFault{At: at, Fault: fault})
		}
	}
}
