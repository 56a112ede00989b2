package report

import (
	"bytes"
	"unicode/utf8"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// masks append a masked value to buf. Whatever its shape, a value always loses a part.
var masks = map[string]func(f *Field, buf, value []byte) []byte{
	"phone": func(_ *Field, buf, value []byte) []byte {
		if utf8.RuneCount(value) >= 11 {
			return keepEnds(buf, value, 3, 4)
		}
		return keepEnds(buf, value, 0, 2)
	},
	"idNumber": func(_ *Field, buf, value []byte) []byte {
		if utf8.RuneCount(value) >= 15 {
			return keepEnds(buf, value, 3, 4)
		}
		return keepEnds(buf, value, 1, 1)
	},
	"email": func(_ *Field, buf, value []byte) []byte {
		// With several addresses in one value, only the last domain shows.
		at := bytes.LastIndexByte(value, '@')
		if at <= 0 || bytes.ContainsAny(value[at:], " ,;\t\r\n，；") {
			return keepEnds(buf, value, 1, 0)
		}
		if _, first := utf8.DecodeRune(value); first < at {
			buf = append(buf, value[:first]...)
		}
		return append(append(buf, "***"...), value[at:]...)
	},
	"keepEnds": func(f *Field, buf, value []byte) []byte {
		start, end := 1, 1
		if f.KeepStart != nil {
			start = *f.KeepStart
		}
		if f.KeepEnd != nil {
			end = *f.KeepEnd
		}
		return keepEnds(buf, value, start, end)
	},
	"full": func(_ *Field, buf, _ []byte) []byte { return append(buf, events.Mask...) },
}

// keepEnds puts a star for each character but the first and last few. A value that
// would lose less than a third keeps fewer, starting from its end.
func keepEnds(buf, value []byte, start, end int) []byte {
	n := utf8.RuneCount(value)
	kept := n - (n+2)/3
	start = min(start, kept)
	end = min(end, kept-start)
	for i := range n {
		_, size := utf8.DecodeRune(value)
		if i < start || i >= n-end {
			buf = append(buf, value[:size]...)
		} else {
			buf = append(buf, '*')
		}
		value = value[size:]
	}
	return buf
}

// ApplyLabelsAndMasks rewrites a page's cells for display. It comes after the lookups,
// which need the values as they are stored.
func (p *Plan) ApplyLabelsAndMasks(page *table.Page) {
	for column, f := range p.Fields[:p.Shown] {
		mask := masks[f.Mask]
		if p.Reveal {
			mask = nil
		}
		for row := 0; row < page.Rows() && (mask != nil || f.Labels != nil); row++ {
			if label, ok := f.Labels[string(page.Cell(row, column))]; ok {
				start := len(page.Data)
				page.Data = append(page.Data, label...)
				page.Set(row, column, start)
			}
			if mask != nil {
				start := len(page.Data)
				page.Data = mask(f, page.Data, page.Cell(row, column))
				page.Set(row, column, start)
			}
		}
	}
}
