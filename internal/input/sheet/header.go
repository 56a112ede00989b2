package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/sluice/sluice/internal/model"
)

// HeaderSearchRows is how many rows with text may come before the header.
const HeaderSearchRows = 100

// NotInHeaders are characters that no spelling has.
const NotInHeaders = ".0123456789"

// spellings maps folded header cells to fields.
var spellings = func() map[string]model.Field {
	m := map[string]model.Field{}
	for c, names := range [model.NumFields]string{
		model.FieldApp:         "app application 应用名 应用 應用名 應用",
		model.FieldEnv:         "env environment 环境 環境",
		model.FieldKey:         "key configkey 配置键 配置鍵",
		model.FieldValue:       "value configvalue 配置值",
		model.FieldDescription: "description 配置描述 描述",
		model.FieldHotReload:   "hotreload 是否支持热更新 热更新 是否支持熱更新 熱更新",
		model.FieldSecret:      "secret 敏感",
		model.FieldAction:      "action 操作",
		model.FieldDependsOn:   "dependson 依赖 依賴",
		model.FieldVersion:     "version 版本",
	} {
		for name := range strings.FieldsSeq(names) {
			m[name] = model.Field(c)
		}
	}
	return m
}()

// fold removes what differs between spellings of one header: case, width,
// spacing, invisible characters and decoration.
func fold(cell string) string {
	if len(cell) > 200 {
		return cell
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '*' || unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Pd) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(cell))
}

// FieldNamed returns the field that a header cell names, if any.
func FieldNamed(cell string) (model.Field, bool) {
	field, known := spellings[fold(cell)]
	return field, known
}

func blank(cell string) bool { return strings.TrimSpace(cell) == "" }

// AllBlank reports whether no cell has more than spaces.
func AllBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !blank(cell) })
}

// Header is a row read as column names.
type Header struct {
	Row     int
	has     [model.NumFields]bool
	at      [model.NumFields]int
	twice   [model.NumFields]bool
	cells   int   // all of them, trailing empty ones too
	width   int   // up to the last that has a name
	unnamed []int // positions below width
	unknown model.Sample
	spaced  bool // a space comes before the value column's name
	fixIt   bool // the file is a fix-it workbook
	defused bool // its cells went through Defuse
}

func parseHeader(row int, cells []string) Header {
	h := Header{Row: row, cells: len(cells)}
	if len(cells) > excelize.MaxColumns {
		return h
	}
	for i, cell := range cells {
		name := fold(cell)
		if name == "" {
			continue
		}
		for gap := h.width; gap < i; gap++ {
			h.unnamed = append(h.unnamed, gap)
		}
		h.width = i + 1
		c, known := spellings[name]
		switch {
		case known:
			h.twice[c] = h.has[c]
			h.has[c], h.at[c] = true, i
			h.spaced = h.spaced || c == model.FieldValue && cell[0] == ' '
		case slices.Contains(foldedReasons, name):
			h.fixIt = true
		case name == foldedMarker:
			h.defused = true
		case !slices.Contains(foldedSources, name):
			h.unknown.Add("%.40q", cell)
		}
	}
	return h
}

var (
	foldedReasons = []string{fold(ReasonHeader), fold(reasonHeaderZh)}
	foldedSources = []string{fold(SourceHeader), fold(sourceHeaderZh)}
	foldedMarker  = fold(DefusedMarker)
)

// Required counts the required columns that the header has.
func (h *Header) Required() (n int) {
	for _, has := range h.has[:model.FieldValue+1] {
		if has {
			n++
		}
	}
	return n
}

func (h *Header) missing(opts Options) (columns []model.Field) {
	canFill := [model.FieldValue + 1]bool{model.FieldApp: opts.HasApp, model.FieldEnv: opts.HasEnv}
	for c, filled := range canFill {
		if !h.has[c] && !filled {
			columns = append(columns, model.Field(c))
		}
	}
	return columns
}

// Recognisable says whether the row was meant as a header, even if it lacks a column.
func (h *Header) Recognisable() bool {
	return h.has[model.FieldKey] && h.has[model.FieldValue] || h.Required() >= 3
}

var missingAdvice = [...]string{
	model.FieldApp:   `add a column headed "app" (应用名), or give --app`,
	model.FieldEnv:   `add a column headed "env" (环境), or give --env`,
	model.FieldKey:   `add a column headed "key" (配置键)`,
	model.FieldValue: `add a column headed "value" (配置值)`,
}

// Faults lists everything that keeps the header from being used.
func (h *Header) Faults(sheet string, opts Options) (faults []model.Fault) {
	add := func(field model.Field, code, message string) {
		origin := model.Origin{Sheet: sheet, Line: h.Row}
		faults = append(faults, model.Fault{Origin: origin, Field: field.String(), Code: code, Message: message})
	}
	for _, field := range h.missing(opts) {
		add(field, "missing_column", fmt.Sprintf("the %s column is missing; %s", field, missingAdvice[field]))
	}
	for field := range model.NumFields {
		if h.twice[field] {
			add(field, "duplicate_column",
				fmt.Sprintf("the header has more than one %s column; keep one, and rename or delete the others", field))
		}
	}
	return faults
}
