package sheet

import (
	"archive/zip"
	"io"
	"math"
)

// OpenZip opens a zip, or fails with tooLarge if its list of entries takes more than limit bytes.
func OpenZip(file *io.SectionReader, limit int64, tooLarge error) (*zip.Reader, error) {
	metered := &meteredFile{file, limit, tooLarge}
	defer func() { metered.left = math.MaxInt64 }()
	return zip.NewReader(metered, file.Size())
}

// meteredFile fails reads once its allowance is spent.
type meteredFile struct {
	io.ReaderAt
	left  int64
	spent error
}

func (m *meteredFile) ReadAt(p []byte, off int64) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, m.spent
	}
	return m.ReaderAt.ReadAt(p, off)
}
