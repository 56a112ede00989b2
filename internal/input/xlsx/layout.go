package xlsx

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

type cellKind uint8

const (
	numberCell cellKind = iota
	textCell
	formulaTextCell
	boolCell
	dateCell
	errorCell
	noResultCell
	lossyCell
	unknownCell
)

func kindOf(xmlType []byte) cellKind {
	switch string(xmlType) {
	case "", "n":
		return numberCell
	case "s", "inlineStr":
		return textCell
	case "str":
		return formulaTextCell
	case "b":
		return boolCell
	case "d":
		return dateCell
	case "e":
		return errorCell
	}
	return unknownCell
}

// mark is what the survey saw of a cell that is not empty.
type mark struct {
	at, style int
	kind      cellKind
	formula   bool
}

type rowMarks struct {
	number int
	hidden bool
	marks  []mark
}

// layout is the survey's account of one sheet.
type layout struct {
	// packed holds every row that is not empty as varints, some two bytes a
	// cell, because a sheet can have tens of millions of them.
	packed []byte
	merges []merge
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (l *layout) addRow(row *rowMarks) {
	put := func(n int) { l.packed = binary.AppendUvarint(l.packed, uint64(n)) }
	put(row.number)
	put(len(row.marks)<<1 | flag(row.hidden))
	last := 0
	for _, m := range row.marks {
		put((m.at-last)<<4 | int(m.kind)<<1 | flag(m.formula))
		put(m.style)
		last = m.at
	}
}

// all yields the rows in order, reusing one value.
func (l *layout) all() iter.Seq[*rowMarks] {
	return func(yield func(*rowMarks) bool) {
		rest := l.packed
		take := func() int {
			n, size := binary.Uvarint(rest)
			rest = rest[size:]
			return int(n)
		}
		var row rowMarks
		for len(rest) > 0 {
			number, count, at := take(), take(), 0
			row = rowMarks{number, count&1 == 1, row.marks[:0]}
			for range count >> 1 {
				n := take()
				at += n >> 4
				row.marks = append(row.marks, mark{at, take(), cellKind(n >> 1 & 7), n&1 == 1})
			}
			if !yield(&row) {
				return
			}
		}
	}
}

// merge is a merged range: row numbers, and cell positions from 0.
type merge struct{ top, bottom, left, right int32 }

func (l *layout) sortMerges() {
	slices.SortFunc(l.merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
}
