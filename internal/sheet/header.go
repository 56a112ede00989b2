package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"
)

// headerSearchRows is how many rows with text may come before the header.
const headerSearchRows = 100

// notInHeaders are characters that no spelling has.
const notInHeaders = ".0123456789"

// spellings maps folded header cells to columns.
var spellings = func() map[string]Column {
	m := map[string]Column{}
	for c, names := range [NumColumns]string{
		App:         "app application 应用名 应用 應用名 應用",
		Env:         "env environment 环境 環境",
		Key:         "key configkey 配置键 配置鍵",
		Value:       "value configvalue 配置值",
		Description: "description 配置描述 描述",
		HotReload:   "hotreload 是否支持热更新 热更新 是否支持熱更新 熱更新",
		Secret:      "secret 敏感",
		Action:      "action 操作",
		DependsOn:   "dependson 依赖 依賴",
		Version:     "version 版本",
	} {
		for name := range strings.FieldsSeq(names) {
			m[name] = Column(c)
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

func blank(cell string) bool { return strings.TrimSpace(cell) == "" }

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !blank(cell) })
}

// header is a row read as column names.
type header struct {
	row     int
	has     [NumColumns]bool
	at      [NumColumns]int
	twice   [NumColumns]bool
	cells   int   // all of them, trailing empty ones too
	width   int   // up to the last that has a name
	unnamed []int // positions below width
	unknown sample
	spaced  bool // a space comes before the value column's name
	fixIt   bool // NewFixIt wrote the file
	defused bool // its cells went through Defuse
}

func parseHeader(row int, cells []string) header {
	h := header{row: row, cells: len(cells)}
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
			h.spaced = h.spaced || c == Value && cell[0] == ' '
		case name == foldedReason:
			h.fixIt = true
		case name == foldedMarker:
			h.defused = true
		case name != foldedSource:
			h.unknown.add("%.40q", cell)
		}
	}
	return h
}

var foldedReason, foldedSource, foldedMarker = fold(reasonHeader), fold(sourceHeader), fold(DefusedMarker)

// required counts the required columns that the header has.
func (h *header) required() (n int) {
	for _, has := range h.has[:Value+1] {
		if has {
			n++
		}
	}
	return n
}

func (h *header) missing(opts Options) (columns []Column) {
	for c, filled := range [...]bool{App: opts.HasApp, Env: opts.HasEnv, Key: false, Value: false} {
		if !h.has[c] && !filled {
			columns = append(columns, Column(c))
		}
	}
	return columns
}

// recognisable says whether the row was meant as a header, even if it lacks a column.
func (h *header) recognisable() bool { return h.has[Key] && h.has[Value] || h.required() >= 3 }

var missingAdvice = [...]string{
	App:   `add a column headed "app" (应用名), or give --app`,
	Env:   `add a column headed "env" (环境), or give --env`,
	Key:   `add a column headed "key" (配置键)`,
	Value: `add a column headed "value" (配置值)`,
}

// problems lists everything that keeps the header from being used.
func (h *header) problems(sheet string, opts Options) (problems []Problem) {
	for _, c := range h.missing(opts) {
		problems = append(problems, Problem{sheet, h.row, c.String(), "missing_column",
			fmt.Sprintf("the %s column is missing; %s", c, missingAdvice[c])})
	}
	for c := range NumColumns {
		if h.twice[c] {
			problems = append(problems, Problem{sheet, h.row, c.String(), "duplicate_column",
				fmt.Sprintf("the header has more than one %s column; keep one, and rename or delete the others", c)})
		}
	}
	return problems
}

func noHeader() *Refusal {
	return refuse("no_header", "no header was found in the first %d rows; add a row that names the columns app, env, key and value"+
		" (in a text file, separated by commas, semicolons or tabs)", headerSearchRows)
}

// headerSearch is shown the first rows that have text, and keeps the first
// complete header or else the nearest to one.
type headerSearch struct {
	opts  Options
	best  header
	found bool
	seen  int
	full  sample // rows before the header that have enough cells to be data
}

// look reports whether the search is over.
func (s *headerSearch) look(row int, cells []string) (done bool) {
	s.seen++
	h := parseHeader(row, cells)
	if s.found = len(h.missing(s.opts)) == 0; s.found || h.required() > s.best.required() {
		s.best = h
	}
	if needed := len(new(header).missing(s.opts)); !s.found && h.width-len(h.unnamed) >= needed {
		s.full.add("%d", row)
	}
	return s.found || s.seen > headerSearchRows
}
