package apollo

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

var (
	// itemArray matches the start of what Apollo 2.0 and later write.
	itemArray = regexp.MustCompile(`^\s*\[\s*(\{|\]\s*$)`)
	// laterItemArray matches that after other lines. As properties, it would give keys such as [{"id".
	laterItemArray = regexp.MustCompile(`(?m)^\s*\[\s*\{\s*"`)
	// unescapedLine matches the start of what Apollo 1.6 writes. Later versions put no spaces around the sign.
	unescapedLine = regexp.MustCompile(`^\s*[^\s=#!]+ = `)
)

type item struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Comment string `json:"comment"`
}

// IsItem reports whether a JSON object has the fields of one of Apollo's items.
func IsItem(fields map[string]json.RawMessage) bool {
	marked := fields["lineNum"] != nil || fields["namespaceId"] != nil || fields["dataChangeCreatedBy"] != nil
	return fields["key"] != nil && marked
}

// readNamespace yields one file's keys, and counts them. A name does not tell the version that wrote it, so the content does.
// Only a file that was exported by itself may be from Apollo 1.6.
func readNamespace(
	ctx context.Context, f archive.File, n namespace, name model.Name, alone bool, r *reading.Reading,
) (keys int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	read := r.Text
	if n.isDocument() {
		read = r.Exact
	}
	text, err := read(f)
	if err != nil {
		return 0, err
	}
	emit := func(it item, line int) error {
		if it.Key == "" { // a comment or a blank line
			return nil
		}
		keys++
		change := flat.Entry{Key: it.Key, Value: it.Value, Comment: it.Comment, Line: line}.Change(f.Path, name)
		if n.isDocument() {
			change.Form, change.Ranked = model.Some(model.FormFile), false
		}
		return r.Emit(change)
	}
	switch {
	case text == "":
	case n.isDocument():
		err = emit(document(text), 1)
	case itemArray.MatchString(text):
		err = reading.Items(ctx, f.Path, text, emit)
	case alone && unescapedLine.MatchString(text):
		err = readUnescaped(f.Path, text, emit)
	case laterItemArray.MatchString(text):
		err = model.RefuseInput("bad_export.apollo_preamble",
			"text stands before the JSON array of items; remove it, or export again").At(f.Path, 1)
	default:
		err = readProperties(f.Path, text, r, emit)
	}
	if err != nil {
		return 0, err
	}
	r.Map(f.Path, name.String())
	if keys > 0 {
		return keys, nil
	}
	// Apollo's clients get an empty namespace, and not a 404.
	r.List(reading.ApolloEmpty, "%s", name)
	origin := model.Origin{Sheet: f.Path, Line: 1}
	return 0, r.Emit(&model.Change{Origin: origin, Name: name, Key: "sluice.empty", Delete: true, Founds: true})
}

// document returns the one item of a namespace that is a document. Before 2.0 the file is the document itself.
func document(text string) item {
	var items [2]*item
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &items)
	if err == nil && items[0] != nil && items[1] == nil && items[0].Key == model.DocumentKey {
		return *items[0]
	}
	return item{Key: model.DocumentKey, Value: text}
}

func readUnescaped(file, text string, emit func(item, int) error) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) == "" {
			continue
		}
		key, value, ok := strings.Cut(line, " = ")
		if !ok {
			return model.RefuseInput("bad_export.apollo_line",
				"the line is not \"key = value\", as Apollo 1.6 writes; if a value has several lines, "+
					"join them with \\n and import the file with --format properties").At(file, number)
		}
		if err := emit(item{Key: key, Value: value}, number); err != nil {
			return err
		}
	}
	return nil
}

func readProperties(file, text string, r *reading.Reading, emit func(item, int) error) error {
	documents, err := r.Parse(flat.Properties, file, text)
	if err != nil {
		return err
	}
	for _, d := range documents {
		for _, entry := range d.Entries {
			// These versions export no descriptions, so a comment is only the date that Java writes.
			if err := emit(item{Key: entry.Key, Value: entry.Value}, entry.Line); err != nil {
				return err
			}
		}
	}
	return nil
}
