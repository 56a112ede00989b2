package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// writeExtract writes a workbook of the given sheets alone, named "0", "1" and
// so on, without unzipping them. excelize loads whatever else a workbook holds
// (pictures, pivot caches) into memory, as it does sheets at unusual paths.
func (a *archive) writeExtract(name string, sheets []*worksheet) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	const relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	z := zip.NewWriter(file)
	var list, rels strings.Builder
	for i, s := range sheets {
		fmt.Fprintf(&list, `<sheet name="%d" sheetId="%d" r:id="s%[1]d"/>`, i, i+1)
		fmt.Fprintf(&rels, `<Relationship Id="s%d" Target="worksheets/sheet%[1]d.xml"/>`, i)
		if err := copyPart(z, fmt.Sprintf("xl/worksheets/sheet%d.xml", i), s.part); err != nil {
			return err
		}
	}
	if a.strings != nil {
		if err := copyPart(z, "xl/sharedStrings.xml", a.strings); err != nil {
			return err
		}
	}
	const relationList = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
	for part, content := range map[string]string{
		"_rels/.rels": fmt.Sprintf(relationList,
			`<Relationship Id="w" Type="`+relationTypes+`/officeDocument" Target="xl/workbook.xml"/>`),
		"xl/_rels/workbook.xml.rels": fmt.Sprintf(relationList, rels.String()),
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + relationTypes + `">` +
			"<sheets>" + list.String() + "</sheets></workbook>",
	} {
		w, err := z.Create(part)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, content); err != nil {
			return err
		}
	}
	return errors.Join(z.Close(), file.Close())
}

func copyPart(z *zip.Writer, name string, part *zip.File) error {
	renamed := *part
	renamed.Name, renamed.Extra = name, nil
	return z.Copy(&renamed)
}
