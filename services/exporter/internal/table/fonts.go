package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/signintech/gopdf"
	"golang.org/x/image/font/gofont/goregular"
)

// FontSetting names the setting in errors.
const FontSetting = "export.pdfFonts (SLUICE_PDF_FONTS)"

// systemFonts are where systems keep a TrueType font that has Chinese, best first.
var systemFonts = []string{
	"/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
	"/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
	"/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
	"/usr/share/fonts/wqy-microhei-fonts/wqy-microhei.ttc",
	"/usr/share/fonts/wqy-microhei/wqy-microhei.ttc",
	"/usr/share/fonts/wenquanyi/wqy-microhei/wqy-microhei.ttc",
	"/usr/share/fonts/wqy-zenhei/wqy-zenhei.ttc",
	"/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
	`C:\Windows\Fonts\msyh.ttc`,
	`C:\Windows\Fonts\simhei.ttf`,
}

// Fonts are the fonts of a PDF. Each character comes from the first that has it.
// They are only read, so exports share them.
type Fonts struct {
	// Names has each font's file, and ends with the built-in font.
	Names []string
	faces []*gopdf.SubsetFontObj
}

// LoadFonts reads font files. Given none, it takes the system's Chinese font, if
// there is one. A built-in font for Latin, Greek and Cyrillic always comes last.
func LoadFonts(paths []string) (*Fonts, error) {
	f := &Fonts{}
	for _, path := range paths {
		if err := f.addFile(path); err != nil {
			return nil, Unfit("bad_font",
				"the font {path} cannot be used ({cause}); set {setting} to TrueType files (.ttf or .ttc)",
				"path", path, "cause", err, "setting", FontSetting)
		}
	}
	for _, path := range systemFonts {
		if len(f.faces) > 0 || f.addFile(path) == nil {
			break
		}
	}
	return f, f.add("the built-in Go Regular", goregular.TTF)
}

func (f *Fonts) addFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	return f.add(path, data)
}

func (f *Fonts) add(name string, data []byte) (err error) {
	// gopdf, like the code below, trusts the offsets in the file.
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
	}()
	data = append(bytes.Clone(data), 0, 0, 0, 0) // gopdf reads a table's padding, even at the end of the file
	if bytes.HasPrefix(data, []byte("ttcf")) {
		// A collection's offsets count from the start of the file, so moving the
		// first font's directory there makes it a file of that one font.
		directory := data[binary.BigEndian.Uint32(data[12:]):]
		copy(data, directory[:12+16*int(binary.BigEndian.Uint16(directory[4:]))])
	}
	if bytes.HasPrefix(data, []byte("OTTO")) {
		return errors.New("it has PostScript outlines")
	}
	face := &gopdf.SubsetFontObj{}
	if err := face.SetTTFData(data); err != nil {
		return fmt.Errorf("it is not a TrueType font: %w", err)
	}
	f.Names = append(f.Names, name)
	f.faces = append(f.faces, face)
	return nil
}

// glyph is how a character is drawn. Its width is in points.
type glyph struct {
	font  int
	width float64
}

func (f *Fonts) find(r rune) (glyph, bool) {
	for i, face := range f.faces {
		if index, err := face.CharCodeToGlyphIndex(r); err == nil && index != 0 {
			return glyph{i, float64(face.GlyphIndexToPdfWidth(index)) * fontSize / 1000}, true
		}
	}
	return glyph{}, false
}

// Has reports whether some font has a character.
func (f *Fonts) Has(r rune) bool {
	_, ok := f.find(r)
	return ok
}
