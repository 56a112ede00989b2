package sheet

import (
	"bufio"
	"io"
)

// NewRowScanner returns a scanner that holds at most one row's worth of bytes.
func NewRowScanner(r io.Reader) *bufio.Scanner {
	s := bufio.NewScanner(fullReader{r})
	s.Buffer(make([]byte, 64<<10), MaxRowBytes)
	return s
}

// fullReader fills the buffer it is given. A scanner starts its token again
// after every read, so short reads would make a long token quadratic.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var m int
		m, err = r.Reader.Read(p[n:])
		n += m
	}
	return n, err
}
