package plan

import (
	"encoding/binary"

	"github.com/sluice/sluice/internal/model"
)

// A packed row is its numbers, the lengths of its texts, and those texts. Only the process that wrote it reads it. This is
// several times as quick as gob, and makes one string for many rows.

// pack appends a row that may be shelved.
func (r *Row) pack(to []byte) []byte {
	numbers := [...]int64{
		int64(r.Line), int64(r.Order), int64(r.Given), int64(r.Outcome), int64(r.Form), int64(r.Marks), r.Version, r.Replaces,
		bit(r.HotReload), bit(r.Delete),
	}
	for _, number := range numbers {
		to = binary.AppendVarint(to, number)
	}
	for _, text := range [...]string{r.Key, r.Value, r.Description, r.Sheet} {
		to = append(binary.AppendVarint(to, int64(len(text))), text...)
	}
	return to
}

func bit(flag bool) int64 {
	if flag {
		return 1
	}
	return 0
}

// unpack appends the rows that some bytes hold.
func unpack(rows []Row, packed []byte) []Row {
	all, at := string(packed), 0
	number := func() int64 {
		n, size := binary.Varint(packed[at:])
		at += size
		return n
	}
	text := func() string {
		length := int(number())
		at += length
		return all[at-length : at]
	}
	for at < len(packed) {
		rows = append(rows, Row{
			Line: int32(number()), Order: int32(number()), Given: model.Fields(number()), Outcome: Outcome(number()),
			Form: model.Form(number()), Marks: Marks(number()), Version: number(), Replaces: number(),
			HotReload: number() == 1, Delete: number() == 1,
			Key: text(), Value: text(), Description: text(), Sheet: text(),
		})
	}
	return rows
}
