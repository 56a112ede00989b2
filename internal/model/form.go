package model

import (
	"regexp"

	"github.com/sluice/sluice/pkg/events"
)

// Form is how an item's value was written, which decides how each reader gets it. Forms are stored as these numbers.
type Form uint8

// The forms.
const (
	// FormText is a string in any format.
	FormText Form = iota
	// FormPlain is a scalar of YAML, JSON or TOML that had no quotes, and so may be a number or a boolean.
	FormPlain
	// FormVariable is from an env file. Its key is the variable's exact name.
	FormVariable
	// FormFile is a whole document. Its key is the file's name.
	FormFile
	// The last three have an empty value.
	FormNull
	FormEmptyList
	FormEmptyMap
)

var formNames = [...]events.Form{
	"", events.FormPlain, events.FormVariable, events.FormFile, events.FormNull, events.FormEmptyList, events.FormEmptyMap,
}

// Name returns the form as the API has it, in which text has no name.
func (f Form) Name() events.Form { return formNames[f] }

// DocumentKey is the one key of an app that holds a whole document of Apollo's or Nacos's, and is named after it.
const DocumentKey = "content"

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// FormAfter returns the form that an item has once it is given a value by something that states no form, such as an edit.
func (i *Item) FormAfter(value string) Form {
	if i.Form == FormText || i.Form == FormVariable || i.Form == FormFile || value == i.Value {
		return i.Form
	}
	_, wasTyped := SpringReading(i.Value)
	staysBoolean, staysNumber := isBoolean(i.Value) && isBoolean(value), wasTyped && !isBoolean(i.Value) && jsonNumber.MatchString(value)
	if i.Form == FormPlain && (staysBoolean || staysNumber) {
		return FormPlain
	}
	return FormText
}

// word fits a text that no parser takes for a number or a date, and notWord those of them that one takes for something else.
var (
	word    = regexp.MustCompile(`^[\pL/$]`)
	notWord = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null|inf|nan)$`)
)

// ReadsAs reports whether every reader would get the same from an item if it had another form and the given value.
func (i *Item) ReadsAs(form Form, value string) bool {
	differsInQuotes := i.Form <= FormPlain && form <= FormPlain
	return value == i.Value && (form == i.Form || (differsInQuotes && word.MatchString(value) && !notWord.MatchString(value)))
}

func isBoolean(text string) bool {
	return springTrue.MatchString(text) || springFalse.MatchString(text)
}

// PlainJSON returns a plain value as JSON, if it is a number or a boolean. A number stays as written where JSON allows.
func PlainJSON(value string) (literal string, typed bool) {
	if jsonNumber.MatchString(value) {
		return value, true
	}
	literal, typed = SpringReading(value)
	return literal, typed && (isBoolean(literal) || jsonNumber.MatchString(literal))
}
