package plan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// The limits of a row. Values are measured in bytes, the rest in characters.
const (
	MaxApp         = 64
	MaxEnv         = 32
	MaxKey         = 255
	MaxValue       = 128 << 10
	MaxDescription = 1024
	MaxDependsOn   = 8192
)

// Canonical returns an app or env as it is stored. Composing accents keeps two
// spellings of é from making two namespaces that look the same.
func Canonical(name string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(name))) }

// CheckName returns what is wrong with a canonical app or env, if anything.
func CheckName(column sheet.Column, name string) []batch.Fault {
	var r batch.Row
	if checkName(&r, column, name); r.Extra == nil {
		return nil
	}
	return r.Extra.Faults
}

func checkName(r *batch.Row, column sheet.Column, name string) {
	limit := MaxApp
	if column == sheet.Env {
		limit = MaxEnv
	}
	field := column.String()
	checkIdentifier(r, column, name, limit)
	if strings.ContainsAny(name, "/:") || name == "." || name == ".." {
		r.Fail(field, "invalid_name", "the "+field+" may not hold / or :, or be only dots; rename it")
	}
	// ｐｒｏｄ would quietly become a second namespace beside prod.
	if strings.ContainsFunc(name, func(c rune) bool { return c >= '！' && c <= '～' && c != '（' && c != '）' }) {
		r.Fail(field, "full_width", "the "+field+" holds full-width letters, digits or signs; type it again in half-width")
	}
}

func checkIdentifier(r *batch.Row, column sheet.Column, text string, limit int) {
	field := column.String()
	if text == "" {
		r.Fail(field, "required", "the "+field+" is empty; fill it in")
	}
	checkLength(r, column, text, limit)
	for _, c := range text {
		if (c < ' ' || c > '~') && (c == utf8.RuneError || unicode.IsControl(c) || unicode.Is(unicode.Cf, c)) {
			code := fmt.Sprintf("%U", c)
			r.Fail(field, "invisible_character", "the "+field+" holds the invisible or broken character "+code+"; type it again", "character", code)
			break
		}
	}
}

func checkLength(r *batch.Row, column sheet.Column, text string, limit int) {
	if len(text) <= limit {
		return
	}
	n, unit := len(text), "bytes"
	if column != sheet.Value {
		n, unit = utf8.RuneCountInString(text), "characters"
	}
	if n > limit {
		r.Fail(column.String(), "too_long", fmt.Sprintf("the %s has %d %s and the limit is %d; shorten it", column, n, unit, limit),
			"length", strconv.Itoa(n), "limit", strconv.Itoa(limit), "unit", unit)
	}
}

// word returns a cell that holds a keyword, whatever its case, width or padding.
func word(cell string) string {
	if cell == "" {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(width.Fold.String(cell)))
}

// parseRow checks every cell but app and env.
func parseRow(r *batch.Row, in *sheet.Row) {
	r.Key = strings.TrimSpace(in.Cells[sheet.Key])
	checkIdentifier(r, sheet.Key, r.Key, MaxKey)

	switch word(in.Cells[sheet.Action]) {
	case "", events.ActionSet:
	case events.ActionDelete, "删除":
		r.Delete = true
	default:
		r.Fail(sheet.Action.String(), "invalid_action", "the action must be set, delete or empty")
	}
	if r.Value = in.Cells[sheet.Value]; r.Value != events.Mask {
		r.Given.Add(sheet.Value)
	}
	checkLength(r, sheet.Value, r.Value, MaxValue)
	if r.Description = in.Cells[sheet.Description]; in.Has[sheet.Description] {
		r.Given.Add(sheet.Description)
	}
	checkLength(r, sheet.Description, r.Description, MaxDescription)

	r.HotReload, _ = parseFlag(r, in, sheet.HotReload)
	secret, readable := parseFlag(r, in, sheet.Secret)
	r.Secret, r.Hide = secret, secret || !readable

	if text := word(in.Cells[sheet.Version]); text != "" {
		var err error
		if r.Version, err = strconv.ParseInt(text, 10, 64); err != nil || r.Version < 0 {
			r.Fail(sheet.Version.String(), "invalid_version", "the version must be the whole number that Sluice showed for the item, or empty")
		}
		r.Given.Add(sheet.Version)
	}
	if text := strings.TrimSpace(in.Cells[sheet.DependsOn]); text != "" {
		checkLength(r, sheet.DependsOn, text, MaxDependsOn)
		if r.Extra == nil {
			r.Extra = &batch.Extra{}
		}
		r.Extra.DependsOn = text
	}
}

// parseFlag reads a yes-or-no cell. An empty one states nothing, so that a blank
// never turns a secret public.
func parseFlag(r *batch.Row, in *sheet.Row, column sheet.Column) (value, readable bool) {
	switch word(in.Cells[column]) {
	case "":
		return false, true
	case "true", "yes", "y", "1", "是":
		value = true
	case "false", "no", "n", "0", "否":
	default:
		r.Fail(column.String(), "invalid_boolean", column.String()+" must be true or false (also yes/no, y/n, 1/0, 是/否), or empty")
		return false, false
	}
	r.Given.Add(column)
	return value, true
}

// Restate returns a planned row as an input row that says the same.
func Restate(name store.Name, r *batch.Row) *sheet.Row {
	if r.Extra != nil && r.Extra.Raw != nil {
		return new(*r.Extra.Raw)
	}
	out := NewRow(name, r.Key)
	out.Sheet, out.Number = r.Sheet, int(r.Line)
	state := func(column sheet.Column, given bool, text string) {
		if out.Has[column] = given; given {
			out.Cells[column] = text
		}
	}
	switch {
	case r.Delete:
		state(sheet.Action, true, events.ActionDelete)
	case r.Given.Has(sheet.Value):
		out.Cells[sheet.Value] = r.Value
	default:
		out.Cells[sheet.Value] = events.Mask
	}
	state(sheet.Description, r.Given.Has(sheet.Description), r.Description)
	state(sheet.HotReload, r.Given.Has(sheet.HotReload), strconv.FormatBool(r.HotReload))
	state(sheet.Secret, r.Given.Has(sheet.Secret), strconv.FormatBool(r.Secret))
	state(sheet.Version, r.Given.Has(sheet.Version), strconv.FormatInt(r.Version, 10))
	if r.Extra != nil {
		state(sheet.DependsOn, r.Extra.DependsOn != "", r.Extra.DependsOn)
	}
	return out
}

// NewRow returns an input row that sets a key to the empty value.
func NewRow(name store.Name, key string) *sheet.Row {
	row := &sheet.Row{}
	row.Cells[sheet.App], row.Cells[sheet.Env], row.Cells[sheet.Key] = name.App, name.Env, key
	row.Has[sheet.App], row.Has[sheet.Env], row.Has[sheet.Key], row.Has[sheet.Value] = true, true, true, true
	return row
}
