package xlsx

import (
	"bytes"
	"regexp"
)

type cellKind uint8

const (
	numberCell cellKind = iota
	sharedTextCell
	inlineTextCell
	formulaTextCell
	boolCell
	dateCell
	errorCell
	unknownCell
)

func kindOf(xmlType []byte) cellKind {
	switch string(xmlType) {
	case "n":
		return numberCell
	case "s":
		return sharedTextCell
	case "inlineStr":
		return inlineTextCell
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

func (k cellKind) isText() bool {
	return k == sharedTextCell || k == inlineTextCell || k == formulaTextCell
}

// storedCell is a <c> element as the file has it.
type storedCell struct {
	kind      cellKind
	style     int
	richValue bool // the real content is an object kept in another part

	value, formula                  []byte
	inline                          richText
	hasValue, hasFormula, hasInline bool
	inValue, inFormula              bool
}

// reset keeps only the buffers.
func (c *storedCell) reset() {
	*c = storedCell{value: c.value[:0], formula: c.formula[:0], inline: richText{text: c.inline.text[:0]}}
}

// visit takes markup from inside the element.
func (c *storedCell) visit(s *xmlScanner) {
	switch {
	case c.inValue:
		c.value = s.appendText(c.value)
	case c.inFormula:
		c.formula = s.appendText(c.formula)
	default:
		c.inline.visit(s)
	}
	switch string(s.name) {
	case "v":
		c.hasValue, c.inValue = true, !s.closes
	case "f":
		c.hasFormula, c.inFormula = true, !s.closes
	case "is":
		c.hasInline = true
	}
}

// content returns what the cell holds, from the place that its type names.
func (c *storedCell) content(shared *sharedStrings) ([]byte, error) {
	content, elsewhere := c.value, c.inline.text
	if c.kind == inlineTextCell && c.hasInline {
		content, elsewhere = elsewhere, content
	}
	switch {
	case len(content) == 0 && len(elsewhere) > 0:
		return nil, damaged("damage.cell_type", "a cell's content does not fit its type")
	case len(content) > 0 && c.kind == sharedTextCell:
		return shared.get(wholeNumber(bytes.TrimSpace(content)))
	}
	return content, nil
}

var pictureFormula = regexp.MustCompile(`^[=\s]*(_xlfn\.)?(DISPIMG|IMAGE)\(`)

// isPicture knows Excel's pictures, which are stored as an error with a rich value, the
// IMAGE function, and WPS's DISPIMG, which is saved as its own result.
func (c *storedCell) isPicture(content []byte) bool {
	if c.richValue && c.kind == errorCell {
		return true
	}
	return c.hasFormula && (pictureFormula.Match(c.formula) || bytes.HasPrefix(content, []byte("=DISPIMG(")))
}
