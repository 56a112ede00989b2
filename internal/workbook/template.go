package workbook

import (
	"io"

	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/internal/model"
)

// heading is how a column looks in the workbooks that Sluice writes.
type heading struct {
	title   string
	width   float64
	hint    string
	choices []string
}

var yesNo = []string{"true", "false"}

var headings = [model.NumFields]heading{
	model.FieldApp:         {"app", 16, "Required. The application.\n必填：应用名。", nil},
	model.FieldEnv:         {"env", 12, "Required. The environment, such as prod.\n必填：环境，如 prod。", nil},
	model.FieldKey:         {"key", 32, "Required. Case matters.\n必填：配置键，区分大小写。", nil},
	model.FieldValue:       {"value", 36, "Kept exactly as typed. Empty is a value.\n配置值，原样保存，可以为空。", nil},
	model.FieldDescription: {"description", 36, "What the setting is for.\n配置描述。", nil},
	model.FieldHotReload:   {"hot reload", 12, "Whether it applies without a restart.\n是否支持热更新。", yesNo},
	model.FieldSecret:      {"secret", 10, "Whether to mask the value.\n是否敏感。", yesNo},
	model.FieldAction:      {"action", 10, "Empty or set; delete removes the key.\n操作：留空或 set；delete 表示删除。", []string{"set", "delete"}},
	model.FieldDependsOn: {"depends on", 24, "Keys that must exist: key or app:key, with commas between.\n依赖：key 或 app:key，以英文逗号分隔。",
		nil},
	model.FieldVersion: {"version", 10, "The version this row was edited from, if any.\n版本：本行基于哪个版本修改，可留空。", nil},
}

const formSheet = "configs"

// form is a one-sheet workbook that people type into.
type form struct {
	file   *excelize.File
	stream *excelize.StreamWriter
	text   int // the style that keeps a spreadsheet from converting what is typed
}

// WriteTemplate writes an empty workbook to fill in and import.
func WriteTemplate(w io.Writer) error {
	f := form{file: excelize.NewFile()}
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
		titles[i] = excelize.Cell{StyleID: bold, Value: h.title}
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
	hint.SetInput(h.title, h.hint)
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
