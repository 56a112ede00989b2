package sheet

import (
	"cmp"
	"fmt"
	"strings"
)

// The limits on one file, unless Options.Limits says otherwise.
const (
	MaxRows          = 1_000_000
	MaxFileBytes     = 256 << 20
	MaxUnzippedBytes = 1 << 30
)

// maxRowBytes bounds what is held for one row. It is far above the longest
// valid row, so that a value that is merely too long fails only its own row.
const maxRowBytes = 2 << 20

// Column is one of the columns that an import understands.
type Column uint8

// The columns. App to Value are required.
const (
	App Column = iota
	Env
	Key
	Value
	Description
	HotReload
	Secret
	Action
	DependsOn
	Version
	NumColumns
)

var columnNames = [NumColumns]string{
	"app", "env", "key", "value", "description", "hotReload", "secret", "action", "dependsOn", "version",
}

// String returns the column's field name in the API.
func (c Column) String() string {
	if c >= NumColumns {
		return fmt.Sprintf("Column(%d)", uint8(c))
	}
	return columnNames[c]
}

// Fault is a reason why one row cannot be trusted. Field is a Column's name, or
// empty for the row as a whole.
type Fault struct{ Field, Code, Message string }

// Row is one row of data.
type Row struct {
	Sheet  string             // empty for text files
	Number int                // as the person's spreadsheet numbers it
	Cells  [NumColumns]string // untrimmed
	Has    [NumColumns]bool   // the column exists for this row
	Faults []Fault            // if there are any, the row fails
}

// Limits bounds one file. A zero field means the package's constant.
type Limits struct {
	Rows          int
	FileBytes     int64
	UnzippedBytes int64
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Rows:          cmp.Or(l.Rows, MaxRows),
		FileBytes:     cmp.Or(l.FileBytes, MaxFileBytes),
		UnzippedBytes: cmp.Or(l.UnzippedBytes, MaxUnzippedBytes),
	}
}

// Options says how to read a file.
type Options struct {
	// Sheet picks one sheet, hidden or not. Empty means every visible one.
	Sheet string
	// Encoding is what the person said a text file is in. A byte-order mark overrides it.
	Encoding string
	// DefaultEncoding is the site's setting, for text that is not valid UTF-8.
	DefaultEncoding string
	// HasApp and HasEnv say that the caller can fill that column, so it may be absent.
	HasApp, HasEnv bool
	// TempDir holds a workbook's unzipped parts while it is read. Empty means the system's.
	TempDir string
	Limits  Limits
}

// Problem is a reason why a whole file is refused. Sheet, Row and Field are set
// where they are known.
type Problem struct {
	Sheet                string
	Row                  int
	Field, Code, Message string
}

// Refusal is the error, always as a pointer, for a file that would be refused
// again if it were read again.
type Refusal struct{ Problems []Problem }

func (r *Refusal) Error() string {
	lines := make([]string, len(r.Problems))
	for i, p := range r.Problems {
		lines[i] = p.Message
		if at := place(p.Sheet, p.Row); at != "" {
			lines[i] = at + ": " + p.Message
		}
	}
	return strings.Join(lines, "; ")
}

func refuse(code, format string, args ...any) *Refusal {
	return &Refusal{[]Problem{{Code: code, Message: fmt.Sprintf(format, args...)}}}
}

// at says where all of the refusal's problems lie.
func (r *Refusal) at(sheet string, row int) *Refusal {
	for i := range r.Problems {
		r.Problems[i].Sheet, r.Problems[i].Row = sheet, row
	}
	return r
}

func place(sheet string, row int) string {
	switch {
	case sheet != "" && row > 0:
		return fmt.Sprintf("sheet %.64q, row %d", sheet, row)
	case sheet != "":
		return fmt.Sprintf("sheet %.64q", sheet)
	case row > 0:
		return fmt.Sprintf("row %d", row)
	}
	return ""
}

func sizeText(n int64) string {
	switch {
	case n%(1<<30) == 0:
		return fmt.Sprintf("%d GiB", n>>30)
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
