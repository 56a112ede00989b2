// Package catalog says a model.Message in the reader's language.
//
// English is written where the message is made, and zh.json has the Chinese for each code. In an entry, {2} is the
// message's second argument, {row} is a named param, and {2|status} looks the value up among the words of that kind.
// A message that has no entry, or lacks a param, as one stored by an earlier release may, stays in English.
package catalog

import (
	"cmp"
	_ "embed" // for zh.json
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Language is one that Sluice speaks. The zero value is English.
type Language string

// The languages.
const (
	English Language = ""
	Chinese Language = "zh"
)

// Accepted chooses by an Accept-Language header.
func Accepted(header string) Language {
	const longest = 256
	if header == "" || len(header) > longest {
		return English
	}
	tags, _, _ := language.ParseAcceptLanguage(header) // a header that cannot be read asks for nothing
	for _, tag := range tags {
		switch base, _ := tag.Base(); base.String() {
		case "zh":
			return Chinese
		case "en":
			return English
		}
	}
	return English
}

//go:embed zh.json
var chineseJSON []byte

type entries struct {
	Messages map[string]string
	Words    map[string]map[string]string
}

var chinese = sync.OnceValue(func() (e entries) {
	_ = json.Unmarshal(chineseJSON, &e) // the tests read the same file
	return e
})

var placeholder = regexp.MustCompile(`\{(\w+)(?:\|(\w+))?\}`)

// Word translates one of a fixed set of names, such as a status. It returns "" for English, or if there is no such word.
func (l Language) Word(kind, name string) string {
	if l == English {
		return ""
	}
	return chinese().Words[kind][name]
}

// Text says a message.
func (l Language) Text(m model.Message) string {
	if l == English {
		return m.Text
	}
	return l.say(m.Code, m.Text, m.ParamMap(), "")
}

// Sayf is Text of model.Say.
func (l Language) Sayf(code, format string, args ...any) string {
	return l.Text(model.Say(code, format, args...))
}

// Fault says a fault as the API carries it, and returns the params that are part of the API: those that have names.
func (l Language) Fault(d events.Detail) (message string, named map[string]string) {
	all := map[string]string{"field": d.Field}
	for name, value := range d.Params {
		all[name] = value
		if strings.IndexFunc(name, unicode.IsLetter) != 0 {
			continue
		}
		if named == nil {
			named = map[string]string{}
		}
		named[name] = value
	}
	if l == English {
		return d.Message, named
	}
	return l.say(d.Code, d.Message, all, ""), named
}

// say translates the message whose params start with prefix.
func (l Language) say(code, english string, params map[string]string, prefix string) string {
	argument := func(name string) (string, bool) {
		value, given := params[prefix+name]
		if inner := params[prefix+name+".code"]; inner != "" {
			value = l.say(inner, value, params, prefix+name+".")
		}
		return value, given
	}
	if code == model.JoinedCode {
		var parts []string
		for part, given := argument("1"); given; part, given = argument(strconv.Itoa(len(parts) + 1)) {
			parts = append(parts, part)
		}
		separator := params[prefix+".separator"]
		return strings.Join(parts, cmp.Or(l.Word("separator", separator), separator))
	}
	if variant := params[prefix+model.VariantParam]; variant != "" {
		code += "." + variant
	}
	entry, whole := chinese().Messages[code]
	text := placeholder.ReplaceAllStringFunc(entry, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		value, given := argument(parts[1])
		whole = whole && given
		return cmp.Or(l.Word(parts[2], value), value)
	})
	if !whole {
		return english
	}
	return text
}
