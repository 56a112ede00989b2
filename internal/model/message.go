package model

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Message is something said to a person. It has its English text, and what package catalog needs to say it in another
// language. It is also an error, and is stored with imports and tasks, so its JSON may not change.
type Message struct {
	// Code never changes, so that programs and translations can rely on it. Text from elsewhere has none.
	Code string `json:"code,omitempty"`
	Text string `json:"text"`
	// Params are what Text was built from, as a name, a value, a name and so on. Those of Say are named 1, 2 and so on.
	// If argument 2 is itself a message, 2.code is its code, and 2.1 its first argument.
	Params []string `json:"params,omitempty"`
}

// VariantParam tells apart the messages that share a code.
const VariantParam = ".variant"

// The codes of the messages that only hold others.
const (
	JoinedCode = "joined"
	placedCode = "placed"
)

// A Speaker can be put into words. As an argument of Say, it is translated too.
type Speaker interface{ Said() Message }

// Said implements Speaker.
func (m Message) Said() Message { return m }

func (m Message) Error() string { return m.Text }

// Worded returns a message whose text is already made. Its code may name a variant after a dot, as in bad_syntax.tab.
func Worded(code, text string, params ...string) Message {
	if shared, variant, found := strings.Cut(code, "."); found {
		code, params = shared, append([]string{VariantParam, variant}, params...)
	}
	return Message{code, text, params}
}

// verbs finds the verbs of a format. One with an index, such as %[1]s, only repeats an argument.
var verbs = regexp.MustCompile(`%[.\d]*[a-zA-Z%]`)

// Say formats a message. A translation gets each argument as the format has written it, so with the same quotes and bounds.
func Say(code, format string, args ...any) Message {
	m := Worded(code, fmt.Sprintf(format, args...))
	n := 0
	for _, verb := range verbs.FindAllString(format, -1) {
		if verb != "%%" && n < len(args) {
			n++
			m.addArgument(n, fmt.Sprintf(verb, args[n-1]), args[n-1])
		}
	}
	return m
}

func (m *Message) addArgument(n int, text string, arg any) {
	name := strconv.Itoa(n)
	m.Params = append(m.Params, name, text)
	speaker, ok := arg.(Speaker)
	if !ok {
		return
	}
	if inner := speaker.Said(); inner.Code != "" {
		m.Params = append(m.Params, name+".code", inner.Code)
		for i := 0; i+1 < len(inner.Params); i += 2 {
			m.Params = append(m.Params, name+"."+inner.Params[i], inner.Params[i+1])
		}
	}
}

// Join makes one message of several.
func Join(separator string, parts ...Message) Message {
	if len(parts) == 1 {
		return parts[0]
	}
	m := Message{Code: JoinedCode, Text: strings.Join(Texts(parts), separator), Params: []string{".separator", separator}}
	for i, part := range parts {
		m.addArgument(i+1, part.Text, part)
	}
	return m
}

// Listed names the first few of many things, and counts the rest.
func Listed(first []string, more int) Message {
	if more > 0 {
		return Say("and_more", "%s and %d more", strings.Join(first, ", "), more)
	}
	return Message{Text: strings.Join(first, ", ")}
}

// MessageOf returns what an error says.
func MessageOf(err error) Message {
	if speaker, ok := err.(Speaker); ok {
		return speaker.Said()
	}
	return Message{Text: err.Error()}
}

// Texts returns some messages in English.
func Texts(messages []Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// Then follows a place with what is to be said of it.
func (m Message) Then(said Message) Message { return Say(placedCode, "%s: %s", m, said) }

// Gist returns the code of what a message says. Of one that only holds others, that is the first's, places aside.
func (m Message) Gist() string {
	code, path := m.Code, ""
	for code == JoinedCode || code == placedCode {
		if code == JoinedCode {
			path += "1."
		} else {
			path += "2."
		}
		code = paramMap(m.Params)[path+"code"]
	}
	return code
}

// ParamMap returns the params by name, or nil if there are none.
func (m Message) ParamMap() map[string]string { return paramMap(m.Params) }

func paramMap(pairs []string) map[string]string {
	if len(pairs) == 0 {
		return nil
	}
	params := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		params[pair[0]] = pair[len(pair)-1]
	}
	return params
}

// In returns the message as a fault in a field.
func (m Message) In(field string) Fault {
	return Fault{Field: field, Code: m.Code, Message: m.Text, Params: m.Params}
}
