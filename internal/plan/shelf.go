package plan

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"github.com/klauspost/compress/s2"

	"github.com/sluice/sluice/internal/layers"
)

// Shelf is a temporary file for a large table's ordinary rows, which come back into memory a few namespaces at a time.
// The rows that are looked at across namespaces, or by a warning, stay in their groups. So do secrets.
type Shelf struct {
	file *os.File
	size int64
	// compressed is a buffer.
	compressed []byte
	// unwritten are the groups that have packed rows, and unwrittenBytes is the size of those.
	unwritten      []*Group
	unwrittenBytes int
	// partRows is about how many rows are compared together, unless one namespace has more.
	partRows int
}

// maxUnwrittenBytes is how much of the packed rows waits in memory.
const maxUnwrittenBytes = 4 << 20

// shelved is a group's part of a shelf.
type shelved struct {
	extents []extent
	// packed are the rows after those of the extents.
	packed bytes.Buffer
	// counts has the number of rows of each Outcome.
	counts [Failed]int
	// stored is how many rows there are. Those that turn out to write nothing are only counted.
	stored int
	// secretBeneath has what was given to MarkSecretBeneath.
	secretBeneath [][]string
}

// extent is where some packed rows lie in the file, compressed.
type extent struct {
	at     int64
	length int
}

// NewShelf makes one in a folder, or in the system's if that is empty.
func NewShelf(dir string) (*Shelf, error) {
	file, err := os.CreateTemp(dir, "import-*")
	return &Shelf{file: file, partRows: 30_000}, err
}

// Close removes the file.
func (s *Shelf) Close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

// ordinaryMarks are those that nothing looks for once a row's namespace has been compared.
const ordinaryMarks = Copied | KeepsValue | FormGiven | PositionGiven | OfList | ranked | founds

// mayShelve is false while the table has one namespace, since that is compared whole.
func (t *Table) mayShelve(r *Row) bool {
	return t.Shelf != nil && len(t.groups) > 1 &&
		r.Extra == nil && !r.Hide && !r.Secret && r.Marks&^ordinaryMarks == 0 && r.Key != layers.IncludeKey &&
		(r.Outcome != Skipped || !t.Promotion)
}

func (s *Shelf) put(g *Group, r *Row) error {
	if g.shelved == nil {
		g.shelved = &shelved{}
	}
	own := g.shelved
	own.counts[r.Outcome]++
	if r.Outcome != Undecided && !r.Outcome.Writes() {
		return nil
	}
	if own.packed.Len() == 0 {
		s.unwritten = append(s.unwritten, g)
	}
	packed := r.pack(own.packed.AvailableBuffer())
	own.packed.Write(packed)
	own.stored++
	if s.unwrittenBytes += len(packed); s.unwrittenBytes < maxUnwrittenBytes {
		return nil
	}
	return s.flush()
}

func (s *Shelf) flush() error {
	for _, g := range s.unwritten {
		own := g.shelved
		s.compressed = s2.EncodeSnappy(s.compressed[:cap(s.compressed)], own.packed.Bytes())
		length, err := s.file.Write(s.compressed)
		if err != nil {
			return err
		}
		own.extents, own.packed = append(own.extents, extent{s.size, length}), bytes.Buffer{}
		s.size += int64(length)
	}
	s.unwritten, s.unwrittenBytes = nil, 0
	return nil
}

// Load returns a group's rows in key order. Those that write nothing may be missing, if the table has been compared.
// It is safe for concurrent use.
func (t *Table) Load(g *Group) ([]Row, error) {
	if g.Whole() {
		return g.Rows, nil
	}
	rows := make([]Row, 0, g.Len())
	for _, e := range g.shelved.extents {
		compressed := make([]byte, e.length)
		if _, err := t.Shelf.file.ReadAt(compressed, e.at); err != nil {
			return nil, err
		}
		packed, err := s2.Decode(nil, compressed)
		if err != nil {
			return nil, err
		}
		rows = unpack(rows, packed)
	}
	rows = append(rows, g.Rows...)
	sortRows(rows)
	return rows, nil
}

// unshelve brings all of a group's rows into it, and does what Close and MarkSecretBeneath could not.
func (t *Table) unshelve(g *Group) (err error) {
	own := g.shelved
	if own == nil {
		return nil
	}
	if g.Rows, err = t.Load(g); err != nil {
		return err
	}
	g.shelved = nil
	for _, keys := range own.secretBeneath {
		g.MarkSecretBeneath(keys)
	}
	return t.failDuplicates(g.Rows)
}

// shelve puts the ordinary rows of some compared groups away, where those are most of a group.
func (t *Table) shelve(groups []*Group) error {
	if t.Shelf == nil {
		return nil
	}
	for _, g := range groups {
		staying := 0
		for i := range g.Rows {
			if !t.mayShelve(&g.Rows[i]) {
				staying++
			}
		}
		if 2*staying > len(g.Rows) {
			continue // copying them would take more memory than it frees
		}
		kept := make([]Row, 0, staying)
		for i := range g.Rows {
			if r := &g.Rows[i]; !t.mayShelve(r) {
				kept = append(kept, r.detached())
			} else if err := t.Shelf.put(g, r); err != nil {
				return err
			}
		}
		g.Rows = kept
	}
	return t.Shelf.flush()
}

// detached returns a copy that does not keep the text of the rows that were unpacked with it in memory.
func (r *Row) detached() Row {
	own := *r
	for _, text := range [...]*string{&own.Key, &own.Value, &own.Description, &own.Sheet} {
		*text = strings.Clone(*text)
	}
	return own
}

// parts returns the groups in sets that need nothing of one another.
func (t *Table) parts() (parts [][]*Group) {
	if t.Shelf == nil {
		return [][]*Group{t.Groups()}
	}
	var linked []*Group
	rows := t.Shelf.partRows
	for _, g := range t.Groups() {
		if g.linked {
			linked = append(linked, g)
			continue
		}
		if rows >= t.Shelf.partRows {
			parts, rows = append(parts, nil), 0
		}
		last := len(parts) - 1
		parts[last], rows = append(parts[last], g), rows+g.Len()
	}
	return append(parts, linked)
}
