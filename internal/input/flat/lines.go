package flat

import "strings"

// lineReader hands out the lines of a text, which end in LF.
type lineReader struct {
	rest string
	// number is that of the line last returned.
	number int
}

func (l *lineReader) more() bool { return l.rest != "" }

// next returns an empty line once the text has ended.
func (l *lineReader) next() (line string) {
	line, l.rest, _ = strings.Cut(l.rest, "\n")
	l.number++
	return line
}
