package sheet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// maxWarnings keeps a workbook of thousands of sheets from flooding the result.
const maxWarnings = 50

// Read calls each for every data row of the file at path, whose format it takes
// from the content. The *Row is reused between calls; its strings and its
// Faults may be kept.
//
// each may be called before a refusal is known, so the caller discards the rows
// on any error. The error is a *Refusal, or one from each or ctx as it was, or
// else an I/O failure that is worth retrying.
func Read(ctx context.Context, path string, opts Options, each func(*Row) error) (warnings []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	opts.Limits = opts.Limits.withDefaults()
	r := &reading{ctx: ctx, opts: opts, each: each}
	err = r.read(io.NewSectionReader(file, 0, info.Size()))
	return r.warnings, err
}

// reading is what the tables of one file share.
type reading struct {
	ctx       context.Context
	opts      Options
	each      func(*Row) error
	warnings  []string
	rows      int
	textBytes int64
}

func (r *reading) read(file *io.SectionReader) error {
	if file.Size() > r.opts.Limits.FileBytes {
		return refuse("file_too_large", "the file is larger than the limit of %s; split it into several files",
			sizeText(r.opts.Limits.FileBytes))
	}
	head := make([]byte, 512)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	head = head[:n]
	if refusal := foreignFormat(file, head); refusal != nil {
		return refusal
	}
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06")) {
		err = r.readWorkbook(file)
	} else if err = r.rehearseText(file, head); err == nil {
		err = r.readText(file, head)
	}
	if err == nil && r.rows == 0 {
		return refuse("no_rows", "the file has a header and no rows; add the settings under the header")
	}
	return err
}

func (r *reading) emit(row *Row) error {
	if r.rows++; r.rows > r.opts.Limits.Rows {
		return tooManyRows(r.opts.Limits)
	}
	// A merged cell is stored once and repeated here, so the file's size does not bound this.
	for _, cell := range row.Cells {
		r.textBytes += int64(len(cell))
	}
	if r.textBytes > r.opts.Limits.UnzippedBytes {
		return tooMuchText(r.opts.Limits)
	}
	return r.each(row)
}

func tooManyRows(limits Limits) *Refusal {
	return refuse("too_many_rows", "the file has more than the limit of %d rows; split it into several files", limits.Rows)
}

func tooMuchText(limits Limits) *Refusal {
	return refuse("unzipped_too_large", "the file unzips to more than the limit of %s; split it into several files",
		sizeText(limits.UnzippedBytes))
}

func (r *reading) warn(sheet, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if sheet != "" {
		message = place(sheet, 0) + ": " + message
	}
	switch {
	case len(r.warnings) < maxWarnings:
		r.warnings = append(r.warnings, message)
	case len(r.warnings) == maxWarnings:
		r.warnings = append(r.warnings, "further warnings are left out")
	}
}

// sample lists the first few of many things, for a message.
type sample struct {
	first []string
	count int
}

func (s *sample) add(format string, arg any) {
	if s.count++; s.count <= 10 {
		s.first = append(s.first, fmt.Sprintf(format, arg))
	}
}

func (s sample) String() string {
	list := strings.Join(s.first, ", ")
	if more := s.count - len(s.first); more > 0 {
		return fmt.Sprintf("%s and %d more", list, more)
	}
	return list
}
