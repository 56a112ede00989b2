package xlsx

import (
	"archive/zip"
	"context"
	"slices"

	"github.com/sluice/sluice/internal/input/sheet"
)

const (
	maxSharedStrings = 5_000_000
	heldStringBytes  = 16 << 20
	windowBytes      = 4 << 10
)

// sharedStrings is the list of texts that cells refer to by number. Spreadsheets list them in order of first
// use, so the early ones, which are repeated most, stay in memory, and the rest are read from disk in order.
type sharedStrings struct {
	ends    []int64 // of each text, counting through held and then spilled
	held    []byte
	spilled *tempFile

	window     []byte // what was last read from spilled
	windowFrom int64
}

func newSharedStrings(dir string) *sharedStrings { return &sharedStrings{spilled: newTempFile(dir)} }

func (t *sharedStrings) remove() { t.spilled.remove() }

// richText gathers the runs of an <si> or <is> element, without their phonetic guides.
type richText struct {
	text               []byte
	inText, inPhonetic bool
}

func (r *richText) visit(s *xmlScanner) {
	if r.inText {
		r.text = s.appendText(r.text)
	}
	switch string(s.name) {
	case "t":
		r.inText = !s.closes && !r.inPhonetic
	case "rPh":
		r.inPhonetic = !s.closes
	}
}

func (t *sharedStrings) parse(ctx context.Context, part *zip.File) error {
	var item richText
	var from int64
	return walkPart(ctx, part, func(s *xmlScanner) error {
		item.visit(s)
		if s.offset-from > sheet.MaxRowBytes {
			return rowTooLarge()
		}
		if !s.closes || string(s.name) != "si" {
			return nil
		}
		err := t.add(item.text)
		item, from = richText{text: item.text[:0]}, s.offset
		return err
	})
}

func (t *sharedStrings) add(text []byte) error {
	if len(t.ends) == maxSharedStrings {
		return tooComplex("different texts")
	}
	if len(t.held) < heldStringBytes {
		t.held = append(t.held, text...)
	} else if err := t.spilled.add(text); err != nil {
		return err
	}
	t.ends = append(t.ends, int64(len(t.held))+t.spilled.size)
	return nil
}

// get returns a text, which is valid until the next call.
func (t *sharedStrings) get(index int) ([]byte, error) {
	if index < 0 || index >= len(t.ends) {
		return nil, damaged("damage.no_text", "a cell's text is missing")
	}
	from, to, held := int64(0), t.ends[index], int64(len(t.held))
	if index > 0 {
		from = t.ends[index-1]
	}
	if to <= held {
		return t.held[from:to], nil
	}
	return t.readSpilled(from-held, to-held)
}

func (t *sharedStrings) readSpilled(from, to int64) ([]byte, error) {
	if from < t.windowFrom || to > t.windowFrom+int64(len(t.window)) {
		size := int(min(max(to-from, windowBytes), t.spilled.size-from))
		t.window, t.windowFrom = slices.Grow(t.window[:0], size)[:size], from
		if _, err := t.spilled.ReadAt(t.window, from); err != nil {
			return nil, err
		}
	}
	return t.window[from-t.windowFrom : to-t.windowFrom], nil
}
