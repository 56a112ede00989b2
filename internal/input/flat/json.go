package flat

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/document"
)

// parseJSON builds the tree that YAML has, so that both flatten alike.
func parseJSON(text string, out *collector) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if err := checkMarks(text); err != nil {
		return err
	}
	// Tokens do not say where a fault is, so the syntax is checked first.
	text, fault := document.StandardJSON(withLF(text))
	if fault != nil {
		return notJSON(fault.Line)
	}
	reader := jsonReader{text: text, decoder: json.NewDecoder(strings.NewReader(text)), line: 1}
	reader.decoder.UseNumber()
	root, err := reader.node(0)
	if err != nil {
		return err
	}
	return flattenRoot(root, isFlatRender(root, true), out)
}

// notJSON leaves out the library's words, which quote a character of the file.
func notJSON(line int) error {
	return refuse(line, "bad_syntax.json", "the file is not valid JSON; look for a missing or extra comma, quote or bracket")
}

type jsonReader struct {
	text    string
	decoder *json.Decoder
	// offset is where the last token ended, and line is the line of that place.
	offset, line int
}

// token returns the next token, and the text that it and what precedes it take up.
func (r *jsonReader) token() (token json.Token, source string, err error) {
	token, err = r.decoder.Token()
	if err != nil {
		return nil, "", notJSON(r.line)
	}
	end := int(r.decoder.InputOffset())
	source = r.text[r.offset:end]
	r.offset = end
	r.line += strings.Count(source, "\n")
	return token, source, nil
}

func (r *jsonReader) node(depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, tooDeep(r.line)
	}
	token, source, err := r.token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		return node, r.fill(node, depth)
	case string:
		if strings.Contains(token, "\uFFFD") && hasHalfCharacter(source) {
			return nil, badEscape(r.line)
		}
		node.Tag, node.Style, node.Value = "!!str", yaml.DoubleQuotedStyle, token
	case nil:
		node.Tag = "!!null"
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, nil
}

// fill reads what an object or an array holds, and its closing bracket.
func (r *jsonReader) fill(parent *yaml.Node, depth int) error {
	for r.decoder.More() {
		child, err := r.node(depth + 1)
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, _, err := r.token()
	return err
}

var wholeEscape = regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..`)
var surrogateEscape = regexp.MustCompile(`(?i)\\ud[89a-f]`)

// hasHalfCharacter finds half a surrogate pair, which the library would replace without a word.
func hasHalfCharacter(source string) bool {
	return surrogateEscape.MatchString(wholeEscape.ReplaceAllString(source, ""))
}

// IsJSONArray reports whether a text is a JSON array, which has no keys to take it apart by.
func IsJSONArray(text string) bool { return jsonArray.MatchString(text) }

var jsonArray = regexp.MustCompile(`^\x{FEFF}?(\s|//.*\n|/\*(?s:.*?)\*/)*\[`)
