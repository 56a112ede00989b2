// Package catalog says a model.Message in the reader's language.
//
// English is written where the message is made, and zh.json has the Chinese for each code. In an entry, {row} is the
// message's param of that name, and {row|status} looks its value up among the words of that kind.
// A message that has no entry, or lacks a param, as one stored in format 1 does, stays in English.
package catalog

import (
	"cmp"
	_ "embed" // for the JSON files
	"encoding/json"
	"regexp"
	"slices"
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

var (
	//go:embed zh.json
	chineseJSON []byte
	//go:embed format2.json
	format2JSON []byte
)

type entries struct {
	Messages map[string]string
	Words    map[string]map[string]string
}

var chinese = decodeOnce[entries](chineseJSON)

// format2Params has, for each code, the names of the params that format 2 stored as 1, 2 and so on.
var format2Params = decodeOnce[map[string][]string](format2JSON)

func decodeOnce[T any](embedded []byte) func() T {
	return sync.OnceValue(func() (value T) {
		_ = json.Unmarshal(embedded, &value) // the tests read the same file
		return value
	})
}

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
func (l Language) Sayf(code, text string, params ...any) string {
	return l.Text(model.Say(code, text, params...))
}

// Fault says a fault as the API carries it, and returns the params that are part of the API: those that start with a letter.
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
	param := func(storedNames ...string) (string, bool) {
		for _, name := range storedNames {
			value, given := params[prefix+name]
			if inner := params[prefix+name+".code"]; inner != "" {
				value = l.say(inner, value, params, prefix+name+".")
			}
			if given {
				return value, true
			}
		}
		return "", false
	}
	if code == model.JoinedCode {
		var parts []string
		for part, given := param("1"); given; part, given = param(strconv.Itoa(len(parts) + 1)) {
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
		name := parts[1]
		value, given := param(model.PrivatePrefix+name, strconv.Itoa(slices.Index(format2Params()[code], name)+1), name)
		whole = whole && given
		return cmp.Or(l.Word(parts[2], value), value)
	})
	if !whole {
		return english
	}
	return text
}
