package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/signintech/gopdf"

	"github.com/sluice/sluice/internal/model"
)

// typesetter measures, wraps and draws text.
type typesetter struct {
	pdf      *gopdf.GoPdf
	fonts    *Fonts
	glyphs   map[rune]glyph
	embedded map[int]bool
	current  int // the font in use, or -1
	// What gopdf holds in memory so far: pieces of text, and their bytes.
	piecesDrawn, bytesDrawn int
}

// firstCJK is where Unicode's Chinese, Japanese and Korean blocks begin. Characters from here on
// are treated as double width, and a line may break after any of them.
const firstCJK = 0x2E80

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ")

// prepare returns text whose every character can be drawn, or else the first that
// cannot. One that has no shape is spelt out, as <U+200B>.
func (t *typesetter) prepare(text string) (ready string, missing rune) {
	var b strings.Builder
	for _, r := range lineEnds.Replace(text) {
		switch {
		case r == '\n' || t.loadGlyph(r):
			b.WriteRune(r)
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector):
			spelt, _ := t.prepare(fmt.Sprintf("<%U>", r)) // the built-in font has ASCII
			b.WriteString(spelt)
		default:
			return "", r
		}
	}
	return b.String(), 0
}

// loadGlyph reports whether r can be drawn, and if so remembers its glyph.
func (t *typesetter) loadGlyph(r rune) bool {
	if _, ok := t.glyphs[r]; ok {
		return true
	}
	g, ok := t.fonts.find(r)
	if !ok || unicode.In(r, unicode.Cc, unicode.Cf) {
		return false
	}
	t.glyphs[r] = g
	return true
}

func (t *typesetter) noGlyph(r rune, where model.Message) error {
	return Unfit("pdf_no_glyph", "{place} has the character {character}, which no PDF font has ({fonts}); "+
		"add a TrueType font that has it to {setting}, or export as xlsx or CSV",
		"place", where, "character", fmt.Sprintf("%U", r), "fonts", strings.Join(t.fonts.Names, ", "), "setting", FontSetting)
}

// measure returns the width of the widest line of prepared text.
func (t *typesetter) measure(text string) (widest float64) {
	width := 0.0
	for _, r := range text {
		width += t.glyphs[r].width
		if r == '\n' {
			width = 0
		}
		widest = max(widest, width)
	}
	return widest
}

// wrap breaks prepared text into lines: after a space or a Chinese character if it
// can, and anywhere if it must.
func (t *typesetter) wrap(text string, limit float64) (lines []string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		start := 0   // of the current line
		breakAt := 0 // the latest place where a line may end
		width := 0.0
		for i, r := range paragraph {
			w := t.glyphs[r].width
			for width+w > limit+0.01 && i > start {
				end := i
				if breakAt > start && r < firstCJK {
					end = breakAt
				}
				lines = append(lines, paragraph[start:end])
				start = end
				width = t.measure(paragraph[end:i])
			}
			width += w
			if r == ' ' || r >= firstCJK {
				breakAt = i + utf8.RuneLen(r)
			}
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}

// draw writes one prepared line, changing font where it has to. y is the baseline.
func (t *typesetter) draw(x, y float64, line string) error {
	t.bytesDrawn += len(line)
	for line != "" {
		first, _ := utf8.DecodeRuneInString(line)
		font := t.glyphs[first].font
		end := strings.IndexFunc(line, func(r rune) bool { return t.glyphs[r].font != font })
		if end < 0 {
			end = len(line)
		}
		if err := t.use(font); err != nil {
			return err
		}
		t.pdf.SetXY(x, y)
		if err := t.pdf.Text(line[:end]); err != nil {
			return err
		}
		x += t.measure(line[:end])
		line = line[end:]
		t.piecesDrawn++
	}
	return nil
}

func (t *typesetter) use(font int) error {
	if font == t.current {
		return nil
	}
	family := "font" + strconv.Itoa(font)
	if !t.embedded[font] {
		if err := t.pdf.AddTTFFontData(family, t.fonts.faces[font].GetTTFParser().FontData()); err != nil {
			return err
		}
	}
	t.embedded[font] = true
	t.current = font
	return t.pdf.SetFont(family, "", fontSize)
}
