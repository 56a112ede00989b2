package xlsx

import (
	"bufio"
	"os"
)

// tempFile is a buffered temporary file, which is created when the buffer is first flushed.
type tempFile struct {
	dir    string
	file   *os.File
	buffer *bufio.Writer
	size   int64 // with what is still in the buffer
}

func newTempFile(dir string) *tempFile {
	t := &tempFile{dir: dir}
	t.buffer = bufio.NewWriterSize(t, 64<<10)
	return t
}

func (t *tempFile) add(data []byte) error {
	t.size += int64(len(data))
	_, err := t.buffer.Write(data)
	return err
}

// Write is for the buffer to call.
func (t *tempFile) Write(data []byte) (int, error) {
	if t.file == nil {
		file, err := os.CreateTemp(t.dir, "sluice-sheet-")
		if err != nil {
			return 0, err
		}
		t.file = file
	}
	return t.file.Write(data)
}

// ReadAt reads what has been added.
func (t *tempFile) ReadAt(into []byte, offset int64) (int, error) {
	if err := t.buffer.Flush(); err != nil {
		return 0, err
	}
	return t.file.ReadAt(into, offset)
}

func (t *tempFile) remove() {
	if t.file != nil {
		_ = t.file.Close()
		_ = os.Remove(t.file.Name())
	}
}
