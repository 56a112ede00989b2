package model

import (
	"cmp"
	"fmt"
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
	// Params are what Text was built from, as a name, a value, a name and so on. The API shows those whose names start
	// with a letter. If the param _place is itself a message, _place.code is its code, and _place._row one of its params.
	Params []string `json:"params,omitempty"`
}

// VariantParam tells apart the messages that share a code.
const VariantParam = ".variant"

// The codes of the messages that only hold others.
const (
	JoinedCode = "joined"
	placedCode = "placed"
)

// PrivatePrefix starts the stored name of a param of Say, which only translations use.
const PrivatePrefix = "_"

// Translatable is a value that can be put into words. As a param of Say, it is translated too.
type Translatable interface{ AsMessage() Message }

// AsMessage implements Translatable.
func (m Message) AsMessage() Message { return m }

func (m Message) Error() string { return m.Text }

// Worded returns a message whose text is already made. Its code may name a variant after a dot, as in bad_syntax.tab.
func Worded(code, text string, params ...string) Message {
	if shared, variant, found := strings.Cut(code, "."); found {
		code, params = shared, append([]string{VariantParam, variant}, params...)
	}
	return Message{code, text, params}
}

// Say fills in a message. Its params are a name, a value, a name and so on, and {name} in the text stands for that value.
func Say(code, text string, params ...any) Message {
	m := Worded(code, text)
	var values []string
	for pair := range slices.Chunk(params, 2) {
		name, value := pair[0].(string), fmt.Sprint(pair[1])
		values = append(values, "{"+name+"}", value)
		m.addParam(PrivatePrefix+name, value, pair[1])
	}
	m.Text = strings.NewReplacer(values...).Replace(text)
	return m
}

// Quote puts quotes around someone's text for a message, and keeps at most so many characters of it.
func Quote(text any, most int) string { return fmt.Sprintf("%.*q", most, text) }

// Cut is Quote without the quotes.
func Cut(text any, most int) string { return fmt.Sprintf("%.*s", most, text) }

func (m *Message) addParam(name, text string, value any) {
	m.Params = append(m.Params, name, text)
	nested, ok := value.(Translatable)
	if !ok {
		return
	}
	if inner := nested.AsMessage(); inner.Code != "" {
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
		m.addParam(strconv.Itoa(i+1), part.Text, part)
	}
	return m
}

// Sample names the first few of many things in a message, and counts the rest.
type Sample struct {
	// Most is how many it names. Zero means ten.
	Most  int
	First []string
	Count int
}

// Add counts one more thing.
func (s *Sample) Add(format string, args ...any) {
	if s.Count++; s.Count <= cmp.Or(s.Most, 10) {
		s.First = append(s.First, fmt.Sprintf(format, args...))
	}
}

// AsMessage implements Translatable.
func (s Sample) AsMessage() Message {
	if more := s.Count - len(s.First); more > 0 {
		return Say("and_more", "{first} and {count} more", "first", strings.Join(s.First, ", "), "count", more)
	}
	return Message{Text: strings.Join(s.First, ", ")}
}

func (s Sample) String() string { return s.AsMessage().Text }

// MessageOf returns what an error says.
func MessageOf(err error) Message {
	if translatable, ok := err.(Translatable); ok {
		return translatable.AsMessage()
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
func (m Message) Then(text Message) Message {
	return Say(placedCode, "{place}: {text}", "place", m, "text", text)
}

// Gist returns the code of what a message says. Of one that only holds others, that is the first's, places aside.
func (m Message) Gist() string {
	code, path, params := m.Code, "", m.ParamMap()
	for code == JoinedCode || code == placedCode {
		switch _, numbered := params[path+"2"]; {
		case code == JoinedCode:
			path += "1."
		case numbered: // as format 2 stored it
			path += "2."
		default:
			path += PrivatePrefix + "text."
		}
		code = params[path+"code"]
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

// Remarks are what an import's or a task's record says to people.
type Remarks struct {
	// Messages are the warnings, and the error if there is one.
	Messages []Message `json:"said,omitempty"`
	// ErrorMessage is the text of the error. The built-in reports select it.
	ErrorMessage string `json:"errorMessage,omitempty"`
}

// Failing returns the remarks of something that has only an error.
func Failing(m Message) Remarks { return Remarks{[]Message{m}, m.Text} }

// Warn adds warnings.
func (r *Remarks) Warn(warnings ...Message) { r.Messages = slices.Concat(r.Messages, warnings) }

// Warnings returns the messages other than the error.
func (r *Remarks) Warnings() []Message {
	return slices.DeleteFunc(slices.Clone(r.Messages), r.isError)
}

// SetError replaces the error. The zero message removes it.
func (r *Remarks) SetError(m Message) {
	r.Messages, r.ErrorMessage = r.Warnings(), m.Text
	if m.Text != "" {
		r.Messages = append(r.Messages, m)
	}
}

// Failure returns the error, which is the zero message if there is none.
func (r *Remarks) Failure() Message {
	if at := slices.IndexFunc(r.Messages, r.isError); at >= 0 {
		return r.Messages[at]
	}
	return Message{Text: r.ErrorMessage}
}

func (r *Remarks) isError(m Message) bool { return m.Text == r.ErrorMessage }
