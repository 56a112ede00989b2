package model

import (
	"fmt"
	"regexp"
)

// The limits of one import, whatever its input.
const (
	MaxRows      = 1_000_000
	MaxTextBytes = 1 << 30
)

// Optional is a value that may be absent. The zero value is absent.
type Optional[T any] struct {
	Value T
	Given bool
}

// Some returns an Optional that holds value.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// Maybe returns an Optional that holds what value points to, or is absent if it is nil.
func Maybe[T any](value *T) Optional[T] {
	if value == nil {
		return Optional[T]{}
	}
	return Some(*value)
}

// Origin is where in its input a change or a fault is. Either part may be unknown.
type Origin struct {
	Sheet string
	// Line is the row's number as its author sees it, from 1.
	Line int
}

func (o Origin) String() string { return o.AsMessage().Text }

// AsMessage words the place, or is empty if none is known.
func (o Origin) AsMessage() Message {
	switch {
	case IsFileName(o.Sheet) && o.Line > 0:
		return Say("place.file_line", "{file}, line {line}", "file", Cut(o.Sheet, 255), "line", o.Line)
	case IsFileName(o.Sheet):
		return Message{Text: fmt.Sprintf("%.255s", o.Sheet)}
	case o.Sheet != "" && o.Line > 0:
		return Say("place.sheet_row", "sheet {sheet}, row {row}", "sheet", Quote(o.Sheet, 64), "row", o.Line)
	case o.Sheet != "":
		return Say("place.sheet", "sheet {sheet}", "sheet", Quote(o.Sheet, 64))
	case o.Line > 0:
		return Say("place.row", "row {row}", "row", o.Line)
	}
	return Message{}
}

// Before starts a message with the place, if one is known.
func (o Origin) Before(m Message) Message {
	if o == (Origin{}) {
		return m
	}
	return o.AsMessage().Then(m)
}

// Change is what someone asks to be done to one key. Every input yields Changes, and
// nothing has checked them yet. What a change leaves absent stays as stored.
type Change struct {
	Origin Origin
	// Name and Key are as they were given: not trimmed, and perhaps empty.
	Name Name
	Key  string

	Delete bool
	// Value may be absent only to keep a stored secret, with KeepsValue, or in a delete.
	Value             Optional[string]
	Description       Optional[string]
	HotReload, Secret Optional[bool]
	Form              Optional[Form]
	// Position is the one to store, unless the change is Ranked.
	Position Optional[Position]
	// Ranked asks for a position among the other ranked changes of its namespace: by their Positions' ranks, and then as
	// they come. It keeps its Position's joints, if that is given.
	Ranked bool
	// OfList makes the change a part of a whole list, which replaces the stored one or fails together.
	OfList bool
	// Founds makes a delete bring its namespace into being, with no keys, if it does not exist.
	Founds bool
	// Version is the item's version that the author started from.
	Version Optional[int64]
	// DependsOn lists the keys that must exist, with commas between them.
	DependsOn string

	// FromSecret is true if the value was handled as a secret where it came from.
	FromSecret bool
	// Copied is true if the value is one that Sluice holds, or has held.
	Copied bool
	// KeepsValue is true of a change to only the flags or the description of whatever is stored.
	KeepsValue bool

	// Faults are the reasons why the input cannot vouch for the change. Any of them fails it.
	Faults []Fault
	// Spelling is set by SetText.
	Spelling Spelling
}

// Restore returns the change that makes a key exactly item, flags and description included, but never makes a secret public.
func Restore(name Name, item *Item) *Change {
	return &Change{
		Name: name, Key: item.Key, Delete: !item.Live(), Copied: true,
		Value: Some(item.Value), Description: Some(item.Description), HotReload: Some(item.HotReload),
		Secret: Optional[bool]{Value: item.Secret, Given: item.Secret}, Form: Some(item.Form), Position: Some(item.Position),
	}
}

// Given returns the optional fields that the change states.
func (c *Change) Given() (given Fields) {
	given.AddIf(c.Value.Given, FieldValue)
	given.AddIf(c.Description.Given, FieldDescription)
	given.AddIf(c.HotReload.Given, FieldHotReload)
	given.AddIf(c.Secret.Given, FieldSecret)
	given.AddIf(c.Version.Given, FieldVersion)
	return given
}

// Fields returns the fields that the change states, or that its input had a place for.
func (c *Change) Fields() Fields {
	fields := c.Spelling.Fields | c.Given()
	fields.AddIf(c.Delete, FieldAction)
	fields.AddIf(c.DependsOn != "", FieldDependsOn)
	return fields
}

// TextBytes is how much text the change holds.
func (c *Change) TextBytes() int {
	return len(c.Name.App) + len(c.Name.Env) + len(c.Key) + len(c.Value.Value) + len(c.Description.Value) + len(c.DependsOn) +
		c.Spelling.TextBytes()
}

// A sheet's name cannot hold a slash.
var fileName = regexp.MustCompile(`(?i)/|\.(ya?ml|json|properties|env|toml|conf|ini|cfg|xml)$|^\.?env\.`)

// IsFileName reports whether an Origin's Sheet names a config file. It decides only how the place is worded.
func IsFileName(name string) bool { return fileName.MatchString(name) }

// Field is one of the things that a change can state.
type Field uint8

// The fields. Those up to FieldValue are required. Stored plans hold these numbers, so a new field goes last.
const (
	FieldApp Field = iota
	FieldEnv
	FieldKey
	FieldValue
	FieldDescription
	FieldHotReload
	FieldSecret
	FieldAction
	FieldDependsOn
	FieldVersion
	NumFields
)

var fieldNames = [NumFields]string{
	"app", "env", "key", "value", "description", "hotReload", "secret", "action", "dependsOn", "version",
}

// String returns the field's name in the API.
func (f Field) String() string { return fieldNames[f] }

// Fields is a set of fields.
type Fields uint16

// Has reports whether the set holds a field.
func (s Fields) Has(f Field) bool { return s&(1<<f) != 0 }

// Add puts a field in the set.
func (s *Fields) Add(f Field) { *s |= 1 << f }

// AddIf puts a field in the set if a condition holds.
func (s *Fields) AddIf(condition bool, f Field) {
	if condition {
		s.Add(f)
	}
}
