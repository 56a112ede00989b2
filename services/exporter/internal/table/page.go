package table

// Type says what a column's cells hold. Every cell is UTF-8 text in its type's
// one form, or is empty.
type Type uint8

// The types, each with its form.
const (
	Text     Type = iota
	Integer       // -12
	Decimal       // -12.50
	Float         // -12.5 or 1e+21
	Boolean       // true or false
	Date          // 2025-01-31
	DateTime      // 2025-01-31 23:59:59, and perhaps a fraction
)

// Numeric reports whether the type is a number.
func (t Type) Numeric() bool { return t == Integer || t == Decimal || t == Float }

// Column is a column of a file.
type Column struct {
	Title string
	Type  Type
}

// Page is some rows. All its cells lie in one buffer that is used again for the
// next page, so that a cell costs no allocation.
type Page struct {
	// Data is the buffer. To fill a cell, append to it and call Set.
	Data  []byte
	width int
	cells []span
}

type span struct{ start, end int }

// NewPage returns an empty page of rows that have width cells. A writer ignores
// the cells beyond its columns.
func NewPage(width int) *Page { return &Page{width: width} }

// Rows counts the rows.
func (p *Page) Rows() int { return len(p.cells) / p.width }

// Size is about how many bytes the rows take.
func (p *Page) Size() int { return len(p.Data) + 16*len(p.cells) }

// Reset empties the page.
func (p *Page) Reset() {
	p.Data = p.Data[:0]
	p.cells = p.cells[:0]
}

// AddRow adds a row of empty cells and returns its index.
func (p *Page) AddRow() int {
	p.cells = append(p.cells, make([]span, p.width)...)
	return p.Rows() - 1
}

// Set makes Data[start:] the content of a cell.
func (p *Page) Set(row, column, start int) { p.cells[row*p.width+column] = span{start, len(p.Data)} }

// Share gives a cell the content of the one in another row of its column.
func (p *Page) Share(row, column, from int) {
	p.cells[row*p.width+column] = p.cells[from*p.width+column]
}

// Cell returns a cell's content, which lasts until Reset.
func (p *Page) Cell(row, column int) []byte {
	s := p.cells[row*p.width+column]
	return p.Data[s.start:s.end:s.end]
}
