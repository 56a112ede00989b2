// Package document knows the syntax of JSON, YAML, XML and TOML, as far as people write them: with comments in JSON, and
// with placeholders that a build or a server fills in later. No error quotes the text, which may hold a secret.
package document

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// SyntaxError says where a text stops being of its language.
type SyntaxError struct {
	Language string
	// Line counts from 1.
	Line int
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d is not valid %s", e.Line, e.Language)
}

var checks = map[string]func(string) *SyntaxError{
	".json": checkJSON, ".yml": checkYAML, ".yaml": checkYAML, ".xml": checkXML, ".toml": CheckTOML,
}

var placeholder = regexp.MustCompile(`\$\{[^{}\n]*\}`)

// Check returns what is wrong with a file, if its name is that of one of the languages.
func Check(name, text string) *SyntaxError {
	check := checks[strings.ToLower(path.Ext(name))]
	if text = strings.TrimPrefix(text, "\uFEFF"); check == nil || strings.TrimSpace(text) == "" {
		return nil
	}
	fault := check(text)
	if fault != nil && check(placeholder.ReplaceAllString(text, "1")) == nil {
		return nil
	}
	return fault
}

var lineNumber = regexp.MustCompile(`line (\d+)`)

// faultOf takes the line from a library's error.
func faultOf(language string, err error) *SyntaxError {
	fault := &SyntaxError{language, 1}
	if found := lineNumber.FindStringSubmatch(err.Error()); found != nil {
		fault.Line, _ = strconv.Atoi(found[1]) // it is digits
	}
	return fault
}

func checkJSON(text string) *SyntaxError {
	_, fault := StandardJSON(text)
	return fault
}

// maxBrackets bounds the recursion of the parser that takes comments, which has no bound of its own.
const maxBrackets = 100_000

// StandardJSON returns valid JSON, with spaces in place of any comments and trailing commas.
func StandardJSON(text string) (string, *SyntaxError) {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if err == nil {
		return text, nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return "", &SyntaxError{"JSON", 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")}
	}
	standard, err := hujson.Standardize([]byte(text + "\n")) // a comment may end the file
	if err != nil {
		fault := faultOf("JSON", err)
		fault.Line = min(fault.Line, 1+strings.Count(text, "\n"))
		return "", fault
	}
	return string(standard), nil
}

// buildMark is a character for private use, which no configuration has.
const buildMark = "\U0010FFFD"

var buildPlaceholder = regexp.MustCompile(`@([\w.-]+@)`)

// HideBuildPlaceholders lets YAML take Maven's @project.version@ for text. ShowBuildPlaceholders undoes that in what is parsed.
func HideBuildPlaceholders(text string) string {
	return buildPlaceholder.ReplaceAllString(text, buildMark+"$1")
}

// ShowBuildPlaceholders undoes HideBuildPlaceholders.
func ShowBuildPlaceholders(text string) string { return strings.ReplaceAll(text, buildMark, "@") }

func checkYAML(text string) *SyntaxError {
	for decoder := yaml.NewDecoder(strings.NewReader(HideBuildPlaceholders(text))); ; {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return faultOf("YAML", err)
		}
	}
}

var entity = regexp.MustCompile(`<!ENTITY\s+(\S+)`)

func checkXML(text string) *SyntaxError {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = map[string]string{}
	for _, declared := range entity.FindAllStringSubmatch(text, -1) {
		decoder.Entity[declared[1]] = ""
	}
	for hasElement := false; ; {
		token, err := decoder.Token()
		switch _, isElement := token.(xml.StartElement); {
		case errors.Is(err, io.EOF) && hasElement:
			return nil
		case err != nil:
			return faultOf("XML", err)
		case isElement:
			hasElement = true
		}
	}
}

// CheckTOML returns what is wrong with a TOML file.
func CheckTOML(text string) *SyntaxError {
	err := toml.Unmarshal([]byte(text), new(map[string]any))
	if err == nil {
		return nil
	}
	fault := &SyntaxError{"TOML", 1}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, _ = placed.Position()
	}
	return fault
}
