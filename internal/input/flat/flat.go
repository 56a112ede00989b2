package flat

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// Entry is one key of a file.
type Entry struct {
	// Comment is the comment directly above the key, cut to the length of a description.
	Key, Value, Comment string
	// Line counts from 1.
	Line int
	// Form is absent in a format that has only text. Joints are absent in one that has no nesting.
	Form   model.Optional[model.Form]
	Joints model.Optional[model.Joints]
}

// Document is a file, or the part of one between separators. It has each key once, in the file's order.
type Document struct{ Entries []Entry }

// Format is a kind of file.
type Format string

// The formats.
const (
	YAML       Format = "yaml"
	JSON       Format = "json"
	Properties Format = "properties"
	Env        Format = "env"
	TOML       Format = "toml"
	// Whole is a file that is not taken apart.
	Whole Format = "file"
)

var formatsByEnding = map[string]Format{
	".yml": YAML, ".yaml": YAML, ".json": JSON, ".properties": Properties, ".env": Env, ".toml": TOML,
	".xml": Whole, ".conf": Whole, ".ini": Whole, ".cfg": Whole,
}

// envName fits .env.prod, .env-prod and env.example.
var envName = regexp.MustCompile(`^(\.env[._-]|env(\.|$))`)

// FormatOf returns the format that a file's name stands for.
func FormatOf(fileName string) (Format, bool) {
	name := strings.ToLower(path.Base(strings.ReplaceAll(fileName, `\`, "/")))
	format, ok := formatsByEnding[path.Ext(name)]
	isTable := slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx", ".zip"}, path.Ext(name))
	if !ok && !isTable && envName.MatchString(name) {
		return Env, true
	}
	return format, ok
}

// Parse returns the documents of a file that have keys. warn may be nil.
// The error is a *model.Refusal, with the line if the fault lies on one.
func Parse(format Format, text string, warn func(line int, warning model.Message)) ([]Document, error) {
	if len(text) > MaxBytes {
		return nil, TooLarge()
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, refuse(lineAt(text, at), "bad_encoding.nul",
			"the file holds a NUL character, so it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8")
	}
	out := newCollector(text, warn)
	var err error
	switch format {
	case YAML:
		err = parseYAML(text, out)
	case JSON:
		err = parseJSON(text, out)
	case Properties:
		err = parseProperties(text, out)
	case Env:
		err = parseEnv(text, out)
	case TOML:
		err = parseTOML(text, out)
	default:
		err = model.RefuseInput("unsupported_format.config", "there is no format {format}; use properties, yaml, json or env",
			"format", strconv.Quote(string(format)))
	}
	if err != nil {
		return nil, err
	}
	out.endDocument()
	return out.documents, nil
}

func refuse(line int, code, text string, params ...any) error {
	return model.RefuseInput(code, text, params...).At("", line)
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}

// withLF makes every line end in LF.
var withLF = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// collector gathers what a parser finds.
type collector struct {
	documents []Document
	entries   []Entry
	// places says where in entries each key is.
	places    map[string]int
	onWarning func(line int, warning model.Message)
	budget    budget
}

func newCollector(text string, warn func(line int, warning model.Message)) *collector {
	return &collector{places: map[string]int{}, onWarning: warn, budget: newBudget(text)}
}

func (c *collector) warn(line int, code, text string, params ...any) {
	if c.onWarning != nil {
		c.onWarning(line, model.Say(code, text, params...))
	}
}

// add keeps the later of two entries for a key, as Spring and a shell do.
func (c *collector) add(entry Entry) error {
	if err := c.budget.spendEntry(entry); err != nil {
		return err
	}
	if place, repeated := c.places[entry.Key]; repeated {
		c.warn(entry.Line, "repeated_key", "the key {key} is also on line {line}; the later value is used",
			"key", model.Quote(entry.Key, 255), "line", c.entries[place].Line)
		c.entries[place] = entry
		return nil
	}
	c.places[entry.Key] = len(c.entries)
	c.entries = append(c.entries, entry)
	return nil
}

func (c *collector) endDocument() {
	if len(c.entries) > 0 {
		c.documents = append(c.documents, Document{Entries: c.entries})
		c.entries, c.places = nil, map[string]int{}
	}
}

// lineReader hands out the lines of a text, which end in LF.
type lineReader struct {
	rest string
	// number is that of the line last returned.
	number int
}

func (l *lineReader) more() bool { return l.rest != "" }

// next returns an empty line once the text has ended.
func (l *lineReader) next() (line string) {
	line, l.rest, _ = strings.Cut(l.rest, "\n")
	l.number++
	return line
}
