package flat

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/document"
)

func parseYAML(text string, out *collector) error {
	if err := checkMarks(text); err != nil {
		return err
	}
	text = withLF(text) // the library loses track of comments between CRLFs
	decoder := yaml.NewDecoder(strings.NewReader(document.HideBuildPlaceholders(text)))
	for {
		var parsed yaml.Node
		err := decoder.Decode(&parsed)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return yamlRefusal(text, err)
		}
		for _, root := range parsed.Content {
			if err := flattenRoot(root, isFlatRender(root, false), out); err != nil {
				return err
			}
		}
		out.endDocument()
	}
}

var (
	yamlProblem   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	wrongSpace    = regexp.MustCompile(`^ *[\t\x{A0}\x{3000}]|^[^:#]*:[\x{A0}\x{3000}]`)
	notPrintable  = regexp.MustCompile(`[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x{84}\x{86}-\x{9F}\x{FFFE}\x{FFFF}]`)
)

func badSpace(line int) error {
	return refuse(line, "bad_syntax.space",
		"the line has a tab, a no-break space or a full-width space where YAML needs plain spaces; replace it")
}

// yamlRefusal words the library's error, which has no line for some faults and for any on the first line.
func yamlRefusal(text string, err error) error {
	line, problem := 1, "it cannot be parsed"
	if parts := yamlProblem.FindStringSubmatch(err.Error()); parts != nil {
		problem = parts[2]
		if number, err := strconv.Atoi(parts[1]); err == nil {
			line = number
		}
	}
	if parts := unknownAnchor.FindStringSubmatch(problem); parts != nil {
		// The name is left out, since it may be a password that starts with a star.
		line = lineAt(text, max(0, strings.Index(text, "*"+parts[1])))
		return refuse(line, "bad_syntax.anchor", "a value starts with *, but no anchor has that name; put the value in quotes")
	}
	if strings.Contains(problem, "exceeded max depth") {
		return tooDeep(line)
	}
	if at := notPrintable.FindStringIndex(text); at != nil && strings.Contains(problem, "control characters") {
		line = lineAt(text, at[0])
	}
	// The library notices a wrong space on its own line or on the next.
	lines := lineReader{rest: text}
	for lines.more() && lines.number <= line {
		if content := lines.next(); lines.number >= line-1 && wrongSpace.MatchString(content) {
			return badSpace(lines.number)
		}
	}
	return refuse(line, "bad_syntax.yaml",
		"the file is not valid YAML ({cause}); check the indentation and the quotes on this line and those after it", "cause", problem)
}
