package sheet

import (
	"cmp"
	"fmt"

	"github.com/sluice/sluice/internal/model"
)

// MaxFileBytes bounds one file, unless Options.Limits says otherwise.
const MaxFileBytes = 256 << 20

// MaxRowBytes bounds what is held for one row. It is far above the longest
// valid row, so that a value that is merely too long fails only its own row.
const MaxRowBytes = 2 << 20

// Limits bounds one file. A zero field means the usual limit.
type Limits struct {
	Rows          int
	FileBytes     int64
	UnzippedBytes int64
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Rows:          cmp.Or(l.Rows, model.MaxRows),
		FileBytes:     cmp.Or(l.FileBytes, MaxFileBytes),
		UnzippedBytes: cmp.Or(l.UnzippedBytes, model.MaxTextBytes),
	}
}

// TooManyRows refuses a file that passes the limit of rows.
func (l Limits) TooManyRows() *model.Refusal {
	return model.RefuseInput("too_many_rows.file", "the file has more than the limit of {limit} rows; split it into several files",
		"limit", l.Rows)
}

// TooMuchText refuses a file that passes the limit of unzipped bytes.
func (l Limits) TooMuchText() *model.Refusal {
	return model.RefuseInput("unzipped_too_large", "the file unzips to more than the limit of {limit}; split it into several files",
		"limit", SizeText(l.UnzippedBytes))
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
	// Prune says that the keys which the file lacks will be deleted.
	Prune bool
	// TempDir holds a workbook's rows while it is read. Empty means the system's.
	TempDir string
	Limits  Limits
	// Memory is charged for what reading holds, which is returned at the end. It is not charged for the changes.
	Memory *model.Allowance
}

// UnrecognisedError is a refusal of a file that may be in another format altogether.
type UnrecognisedError struct{ *model.Refusal }

func (e UnrecognisedError) Unwrap() error { return e.Refusal }

// SizeText spells a limit in bytes for a message.
func SizeText(n int64) string {
	switch {
	case n%(1<<30) == 0:
		return fmt.Sprintf("%d GiB", n>>30)
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
