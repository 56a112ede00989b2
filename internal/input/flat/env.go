package flat

import (
	"regexp"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

var (
	assignment      = regexp.MustCompile(`^[ \t]*(?:export[ \t]+)?([\pL\pN_.\[\]/-]+)[ \t]*=`)
	bareName        = regexp.MustCompile(`^(export[ \t]+)?[A-Za-z_]\w*$`)
	shellName       = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	trailingComment = regexp.MustCompile(`[ \t]#`)
)

// parseEnv reads NAME=value lines, as a shell and the dotenv libraries have them in common.
func parseEnv(text string, out *collector) error {
	lines := lineReader{rest: envWithLF(text)}
	var comments []string
	for lines.more() {
		line := lines.next()
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "":
			comments = nil
		case trimmed[0] == '#':
			comments = append(comments, trimmed)
		case bareName.MatchString(trimmed):
			comments = nil
			out.warn(lines.number, "no_value", "the line has a name and no =, so it sets nothing and is skipped")
		default:
			entry, err := readAssignment(line, &lines, out)
			if err != nil {
				return err
			}
			entry.Comment = describe(comments)
			comments = nil
			if err := out.add(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// envWithLF changes line ends only if none is a bare LF. In a file that has one, a CR between quotes is part of the value.
func envWithLF(text string) string {
	if strings.Count(text, "\n") == strings.Count(text, "\r\n") {
		return withLF(text)
	}
	return text
}

func readAssignment(line string, lines *lineReader, out *collector) (Entry, error) {
	parts := assignment.FindStringSubmatch(line)
	if parts == nil {
		return Entry{}, refuse(lines.number, "bad_syntax.assignment",
			"the line is not NAME=value; correct it, or start it with # to make it a comment")
	}
	entry := Entry{Key: parts[1], Line: lines.number}
	if shellName.MatchString(entry.Key) {
		entry.Form = model.Some(model.FormVariable)
	}
	raw := line[len(parts[0]):]
	start := strings.TrimLeft(raw, " \t")
	if strings.HasPrefix(start, "`") {
		out.warn(entry.Line, "backquotes",
			"the backquotes are taken for quotes, as Node's dotenv takes them; to keep them, put the value in single quotes")
	}
	if start == "" || !strings.Contains("\"'`", start[:1]) {
		entry.Value = strings.Trim(trailingComment.Split(raw, 2)[0], " \t\r")
		return entry, nil
	}
	value, after, closed := readQuoted(start[0], start[1:], lines)
	if !closed {
		return entry, refuse(entry.Line, "unclosed_quote.value", "a quote opens the value and is not closed; close it")
	}
	if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
		return entry, refuse(entry.Line, "bad_syntax.after_quote",
			`text follows the value's closing quote; put the whole value in double quotes, and write \" for one inside it`)
	}
	entry.Value = value
	return entry, nil
}

var inDoubleQuotes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", `\n`, "\n", `\r`, "\r", `\t`, "\t", "\\\n", "")

// readQuoted reads up to the closing quote, over as many lines as it takes.
func readQuoted(quote byte, line string, lines *lineReader) (value, after string, closed bool) {
	var raw strings.Builder
	for {
		var inside string
		if quote == '"' {
			inside, after = cutUnescaped(line, `"`)
			after, closed = strings.CutPrefix(after, `"`)
		} else {
			inside, after, closed = strings.Cut(line, string(quote))
		}
		raw.WriteString(inside)
		if closed || !lines.more() {
			break
		}
		raw.WriteByte('\n')
		line = lines.next()
	}
	if quote == '"' {
		return inDoubleQuotes.Replace(raw.String()), after, closed
	}
	return raw.String(), after, closed
}
