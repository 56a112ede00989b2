package model

import (
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// Mask is how people see a secret's value, and how they write "keep the stored secret".
const Mask = "******"

const actionDelete = "delete"

// Spelling is how a person wrote the fields of a change that are not plain text.
// It lets a change that fails be given back as it was written.
type Spelling struct {
	Action, HotReload, Secret, Version string
	// Fields are those that the input had a place for, even an empty one.
	Fields Fields
	// Unreadable are those whose text means nothing. The change leaves them absent.
	Unreadable Fields
}

// TextBytes is how much text the spelling holds.
func (s *Spelling) TextBytes() int {
	return len(s.Action) + len(s.HotReload) + len(s.Secret) + len(s.Version)
}

// SetText sets a field from text as people write it. An empty flag or version
// states nothing, so that a blank never turns a secret public.
func (c *Change) SetText(field Field, text string) {
	readable := true
	switch field {
	case FieldApp:
		c.Name.App = text
	case FieldEnv:
		c.Name.Env = text
	case FieldKey:
		c.Key = text
	case FieldValue:
		c.Value = ParseValue(text)
	case FieldDescription:
		c.Description = Some(text)
	case FieldDependsOn:
		c.DependsOn = text
	case FieldHotReload:
		c.Spelling.HotReload = text
		c.HotReload, readable = parseFlag(text)
	case FieldSecret:
		c.Spelling.Secret = text
		c.Secret, readable = parseFlag(text)
	case FieldAction:
		c.Spelling.Action = text
		c.Delete, readable = parseAction(text)
	case FieldVersion:
		c.Spelling.Version = text
		c.Version, readable = parseVersion(text)
	}
	c.Spelling.Fields.Add(field)
	c.Spelling.Unreadable.AddIf(!readable, field)
}

// Text returns a field as it was written, or else as SetText would read it back.
func (c *Change) Text(field Field) string {
	switch field {
	case FieldApp:
		return c.Name.App
	case FieldEnv:
		return c.Name.Env
	case FieldKey:
		return c.Key
	case FieldValue:
		if !c.Value.Given {
			return Mask
		}
		return c.Value.Value
	case FieldDescription:
		return c.Description.Value
	case FieldDependsOn:
		return c.DependsOn
	case FieldHotReload:
		return spell(c.Spelling.HotReload, c.HotReload.Given, strconv.FormatBool(c.HotReload.Value))
	case FieldSecret:
		return spell(c.Spelling.Secret, c.Secret.Given, strconv.FormatBool(c.Secret.Value))
	case FieldAction:
		return spell(c.Spelling.Action, c.Delete, actionDelete)
	case FieldVersion:
		return spell(c.Spelling.Version, c.Version.Given, strconv.FormatInt(c.Version.Value, 10))
	}
	return ""
}

func spell(written string, given bool, standard string) string {
	if written == "" && given {
		return standard
	}
	return written
}

// ParseValue returns a value that a person gave, which is absent if it is the Mask.
func ParseValue(text string) Optional[string] {
	if text == Mask {
		return Optional[string]{}
	}
	return Some(text)
}

// keyword returns text that holds a keyword, whatever its case, width or padding.
func keyword(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(width.Fold.String(text)))
}

func parseFlag(text string) (flag Optional[bool], readable bool) {
	switch keyword(text) {
	case "":
		return flag, true
	case "true", "yes", "y", "1", "是":
		return Some(true), true
	case "false", "no", "n", "0", "否":
		return Some(false), true
	}
	return flag, false
}

func parseAction(text string) (isDelete, readable bool) {
	switch keyword(text) {
	case "", "set":
		return false, true
	case actionDelete, "删除":
		return true, true
	}
	return false, false
}

func parseVersion(text string) (version Optional[int64], readable bool) {
	digits := keyword(text)
	if digits == "" {
		return version, true
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 {
		return version, false
	}
	return Some(n), true
}
