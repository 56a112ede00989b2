package workbook

import (
	"io"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
)

// heading is how a column looks in the workbooks that Sluice writes. Its title is one that an import knows, in each language.
type heading struct {
	title, hint model.Message
	width       float64
	choices     []string
}

var yesNo = []string{"true", "false"}

var headings = [model.NumFields]heading{
	model.FieldApp:   {model.Say("title.app", "app"), model.Say("hint.app", "Required. The application."), 16, nil},
	model.FieldEnv:   {model.Say("title.env", "env"), model.Say("hint.env", "Required. The environment, such as prod."), 12, nil},
	model.FieldKey:   {model.Say("title.key", "key"), model.Say("hint.key", "Required. Case matters."), 32, nil},
	model.FieldValue: {model.Say("title.value", "value"), model.Say("hint.value", "Kept exactly as typed. Empty is a value."), 36, nil},
	model.FieldDescription: {model.Say("title.description", "description"),
		model.Say("hint.description", "What the setting is for. An empty cell clears the stored description; "+
			"to keep those, delete this column."), 36, nil},
	model.FieldHotReload: {model.Say("title.hot_reload", "hot reload"),
		model.Say("hint.hot_reload", "Whether it applies without a restart."), 12, yesNo},
	model.FieldSecret: {model.Say("title.secret", "secret"), model.Say("hint.secret", "Whether to mask the value."), 10, yesNo},
	model.FieldAction: {model.Say("title.action", "action"),
		model.Say("hint.action", "Empty or set; delete removes the key."), 10, []string{"set", "delete"}},
	model.FieldDependsOn: {model.Say("title.depends_on", "depends on"),
		model.Say("hint.depends_on", "Keys that must exist: key or app:key, with commas between."), 24, nil},
	model.FieldVersion: {model.Say("title.version", "version"),
		model.Say("hint.version", "The version this row was edited from, if any."), 10, nil},
}

const formSheet = "configs"

// form is a one-sheet workbook that people type into.
type form struct {
	file     *excelize.File
	stream   *excelize.StreamWriter
	language catalog.Language
	text     int // the style that keeps a spreadsheet from converting what is typed
}

// WriteTemplate writes an empty workbook to fill in and import.
func WriteTemplate(w io.Writer, language catalog.Language) error {
	f := form{file: excelize.NewFile(), language: language}
	defer f.file.Close()
	if err := f.start(headings[:]); err != nil {
		return err
	}
	return f.finish(w)
}

func (f *form) start(columns []heading) (err error) {
	const textFormat = 49
	wrapped := &excelize.Alignment{WrapText: true, Vertical: "top"}
	if err := f.file.SetSheetName("Sheet1", formSheet); err != nil {
		return err
	}
	if f.text, err = f.file.NewStyle(&excelize.Style{NumFmt: textFormat, Alignment: wrapped}); err != nil {
		return err
	}
	bold, err := f.file.NewStyle(&excelize.Style{
		NumFmt: textFormat,
		Font:   &excelize.Font{Bold: true, Family: "Calibri", Size: 11},
		Fill:   excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"DDE7F3"}},
	})
	if err != nil {
		return err
	}
	for i, h := range columns {
		if err := f.guide(i+1, h); err != nil {
			return err
		}
	}
	if f.stream, err = f.file.NewStreamWriter(formSheet); err != nil {
		return err
	}
	titles := make([]any, len(columns))
	for i, h := range columns {
		titles[i] = excelize.Cell{StyleID: bold, Value: f.language.Text(h.title)}
		if err := f.stream.SetColStyle(i+1, i+1, f.text); err != nil {
			return err
		}
		if err := f.stream.SetColWidth(i+1, i+1, h.width); err != nil {
			return err
		}
	}
	if err := f.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return f.stream.SetRow("A1", titles)
}

// guide gives a column its drop-down, and a hint that shows when its header is selected.
func (f *form) guide(column int, h heading) error {
	name, err := excelize.ColumnNumberToName(column)
	if err != nil {
		return err
	}
	hint := excelize.NewDataValidation(true)
	hint.SetSqref(name + "1")
	// A workbook is passed on, so its hints are in both languages.
	hint.SetInput(f.language.Text(h.title), h.hint.Text+"\n"+catalog.Chinese.Text(h.hint))
	if err := f.file.AddDataValidation(formSheet, hint); err != nil || h.choices == nil {
		return err
	}
	// The list only suggests: other spellings, such as yes or 是, import too.
	list := excelize.NewDataValidation(true)
	list.SetSqref(name + "2:" + name + "1048576")
	if err := list.SetDropList(h.choices); err != nil {
		return err
	}
	return f.file.AddDataValidation(formSheet, list)
}

func (f *form) finish(w io.Writer) error {
	if err := f.stream.Flush(); err != nil {
		return err
	}
	return write(f.file, w)
}
