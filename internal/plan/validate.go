package plan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/document"
	"github.com/sluice/sluice/internal/model"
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

// CheckName returns what is wrong with a canonical app or env, if anything.
func CheckName(field model.Field, name string) []model.Fault {
	var r Row
	r.checkName(field, name)
	return r.Faults()
}

func (r *Row) checkName(field model.Field, name string) {
	limit := MaxApp
	if field == model.FieldEnv {
		limit = MaxEnv
	}
	r.checkIdentifier(field, name, limit)
	which := field.String()
	if strings.ContainsAny(name, "/:") || name == "." || name == ".." {
		r.Fail(which, "invalid_name", "the "+which+" may not hold / or :, or be only dots; rename it")
	}
	// ｐｒｏｄ would quietly become a second namespace beside prod.
	if strings.ContainsFunc(name, isFullWidth) {
		r.Fail(which, "full_width", "the "+which+" holds full-width letters, digits or signs; type it again in half-width")
	}
}

func isFullWidth(c rune) bool { return c >= '！' && c <= '～' && c != '（' && c != '）' }

func (r *Row) checkIdentifier(field model.Field, text string, limit int) {
	which := field.String()
	if text == "" {
		r.Fail(which, "required", "the "+which+" is empty; fill it in")
	}
	r.checkLength(field, text, limit)
	for _, c := range text {
		if isInvisible(c) {
			character := fmt.Sprintf("%U", c)
			r.Fail(which, "invisible_character",
				"the "+which+" holds the invisible or broken character "+character+"; type it again", "character", character)
			break
		}
	}
}

func isInvisible(c rune) bool {
	if c >= ' ' && c <= '~' {
		return false
	}
	return c == utf8.RuneError || unicode.IsControl(c) || unicode.Is(unicode.Cf, c)
}

func (r *Row) checkLength(field model.Field, text string, limit int) {
	if len(text) <= limit {
		return
	}
	n, unit := len(text), "bytes"
	if field != model.FieldValue {
		n, unit = utf8.RuneCountInString(text), "characters"
	}
	if n > limit {
		r.Fail(field.String(), "too_long", fmt.Sprintf("the %s has %d %s and the limit is %d; shorten it", field, n, unit, limit),
			"length", strconv.Itoa(n), "limit", strconv.Itoa(limit), "unit", unit)
	}
}

// newRow returns a change as a row, unchecked.
func newRow(c *model.Change, order int32) Row {
	row := Row{
		Sheet: c.Origin.Sheet, Line: int32(c.Origin.Line), Order: order, Given: c.Given(),
		Key: strings.TrimSpace(c.Key), Value: c.Value.Value, Description: c.Description.Value,
		HotReload: c.HotReload.Value, Secret: c.Secret.Value, Delete: c.Delete, Version: c.Version.Value,
		Form: c.Form.Value, Hide: c.Secret.Value || c.FromSecret || c.Spelling.Unreadable.Has(model.FieldSecret),
	}
	row.Marks.AddIf(c.Copied, Copied)
	row.Marks.AddIf(c.KeepsValue, KeepsValue)
	row.Marks.AddIf(c.Form.Given, FormGiven)
	row.Marks.AddIf(c.Position.Given, PositionGiven)
	row.Marks.AddIf(c.Ranked, ranked)
	row.Marks.AddIf(c.OfList, OfList)
	row.Marks.AddIf(c.Founds, founds)
	if dependsOn := strings.TrimSpace(c.DependsOn); dependsOn != "" {
		row.Extra = &Extra{DependsOn: dependsOn}
	}
	row.setPosition(c.Position.Value)
	return row
}

// checkContent checks every field but app and env.
func (r *Row) checkContent(unreadable model.Fields) {
	r.checkIdentifier(model.FieldKey, r.Key, MaxKey)
	if unreadable.Has(model.FieldAction) {
		r.Fail(model.FieldAction.String(), "invalid_action", "the action must be set, delete or empty")
	}
	r.checkLength(model.FieldValue, r.Value, MaxValue)
	r.checkLength(model.FieldDescription, r.Description, MaxDescription)
	for _, flag := range [...]model.Field{model.FieldHotReload, model.FieldSecret} {
		if unreadable.Has(flag) {
			r.Fail(flag.String(), "invalid_boolean", flag.String()+" must be true or false (also yes/no, y/n, 1/0, 是/否), or empty")
		}
	}
	if unreadable.Has(model.FieldVersion) {
		r.Fail(model.FieldVersion.String(), "invalid_version",
			"the version must be the whole number that Sluice showed for the item, or empty")
	}
	if r.Extra != nil {
		r.checkLength(model.FieldDependsOn, r.Extra.DependsOn, MaxDependsOn)
	}
}

// checkDocument fails a whole file that is not valid in the language that its name, or its app's, says.
func (r *Row) checkDocument(app string) {
	if r.Form != model.FormFile || r.KeepsSecret() {
		return
	}
	name := r.Key
	if name == model.DocumentKey {
		name = app
	}
	if fault := document.Check(name, r.Value); fault != nil {
		line := strconv.Itoa(fault.Line)
		r.Fail(model.FieldValue.String(), "bad_document",
			"the file is not valid "+fault.Language+" at line "+line+"; correct it there, or before",
			"language", fault.Language, "line", line)
	}
}
