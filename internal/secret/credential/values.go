package credential

import (
	"iter"
	"regexp"
	"strings"
)

// span is a part of a text, in bytes.
type span struct{ start, end int }

// InText reports whether a text has a password or a private key in it: in a URL, a connection string,
// a placeholder's default or a document.
func InText(text string) bool {
	for range credentials(text) {
		return true
	}
	return false
}

// credentials yields where a text's credentials are. One may lie in another.
func credentials(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		if strings.Contains(text, "@") && (!urlPasswords(text, yield) || !groupsOf(dsnPassword, text, yield)) {
			return
		}
		if mentionsCredential(text) && groupsOf(privateKey, text, yield) && strings.ContainsAny(text, ":=>") {
			namedValues(text, yield)
		}
	}
}

var (
	// dsnPassword fits Go's user:password@tcp(host), and Oracle's thin:user/password@host.
	dsnPassword = regexp.MustCompile(`[\w.-]+:(\S+)@(?:tcp|unix)\(|:(?:thin|oci):\w+/(\S+)@`)
	privateKey  = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----((?s:.*?))(?:-----END|$)`)
)

// groupsOf yields the group that each match of a pattern has. It returns false if yield does.
func groupsOf(pattern *regexp.Regexp, text string, yield func(span) bool) bool {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for i := 2; i < len(match); i += 2 {
			if match[i] >= 0 && !standsIn(text[match[i]:match[i+1]]) && !yield(span{match[i], match[i+1]}) {
				return false
			}
		}
	}
	return true
}

var (
	// authorityEnd ends the part of a URL in which a password can be. People leave / and ? in one unescaped.
	authorityEnd = regexp.MustCompile(`[\s"<>]|[?;][\w.-]+=|://`)
	userInfo     = regexp.MustCompile(`^(?:\$\{[^}]*\}|[^:/\[])*:(.+)@`)
	// port starts what follows the colon in host:8080/users/ann@example.com.
	port = regexp.MustCompile(`^(\d{1,5}|\$\{[^}]*\})[/?#,]`)
)

func urlPasswords(text string, yield func(span) bool) bool {
	for start := 0; ; {
		scheme := strings.Index(text[start:], "://")
		if scheme < 0 {
			return true
		}
		start += scheme + len("://")
		authority := text[start:]
		if end := authorityEnd.FindStringIndex(authority); end != nil {
			authority = authority[:end[0]]
		}
		if at := userInfo.FindStringSubmatchIndex(authority); at != nil {
			password := authority[at[2]:at[3]]
			if !port.MatchString(password) && !standsIn(password) && !yield(span{start + at[2], start + at[3]}) {
				return false
			}
		}
	}
}

var (
	// label fits a name and what stands between it and its value: in name="N" value="V", <N>V, or N=V and N: V.
	label = regexp.MustCompile(`(?:name|key)"?\s*[:=]\s*"?([\w.-]{1,255})(?:"?,?\s*"?value"?\s*[:=][ \t]*|">\s*)|` +
		`<([\w.:-]{1,255})>\s*|` +
		`([\w.\[\]-]{1,255})\\?["']?[ \t]*[:=][ \t]*`)
	quoted = regexp.MustCompile(`^(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`)

	// These end a value that has no quotes, by where its name stands.
	elementEnd     = regexp.MustCompile(`\s*</|$`)
	placeholderEnd = regexp.MustCompile(`\}|$`)
	parameterEnd   = regexp.MustCompile(`[&\s"'<]|$`)
	lineEnd        = regexp.MustCompile(`(?m)[ \t\r]*$`)
	pairEnd        = regexp.MustCompile(`(?m)[;,]?[ \t\r]*$|; *[\w ]+=|[,& ]+[\w.-]+=|, *"`)
)

// namedValues yields the values that have a credential's name.
func namedValues(text string, yield func(span) bool) {
	for from := 0; ; {
		match := label.FindStringSubmatchIndex(text[from:])
		if match == nil {
			return
		}
		// Only one of the three groups has a place. The others are -1.
		name := span{from + max(match[2], match[4], match[6]), from + max(match[3], match[5], match[7])}
		from += match[1]
		if !named(text[name.start:name.end], "") {
			continue
		}
		at := valueAt(text, name, from)
		value := text[at.start:at.end]
		if named(text[name.start:name.end], value) && !standsIn(value) && !yield(at) {
			return
		}
		if !strings.HasPrefix(value, "{") || strings.Count(value, "{") > maxNesting {
			from = at.end
		}
	}
}

// maxNesting bounds how often the text of objects within objects is read again.
const maxNesting = 100

// valueAt returns the value that starts at an offset, without its quotes.
func valueAt(text string, name span, start int) span {
	if inQuotes := quoted.FindString(text[start:]); inQuotes != "" {
		return span{start + 1, start + len(inQuotes) - 1}
	}
	before, end := text[:name.start], pairEnd
	switch indent := strings.TrimRight(before, " \t-"); {
	case strings.HasSuffix(before, "<"), strings.HasPrefix(text[name.end:], `">`):
		end = elementEnd
	case strings.HasSuffix(before, "${"):
		end = placeholderEnd
	case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"), strings.HasSuffix(before, "&amp;"):
		end = parameterEnd
	case strings.HasSuffix(indent, "\n"), indent == "" && strings.Contains(text, "\n"):
		end = lineEnd
	}
	return span{start, start + end.FindStringIndex(text[start:])[0]}
}

// filler fits what stands where a credential could, and is none: nothing, a flag, a mask, an object, or a reference with no default.
var filler = regexp.MustCompile(`(?is)^\s*(\}*|\[\]|null\W*|~|true\W*|false\W*|\*+|\?.{0,1}|\? .*|%[sx({].*|#?\{.*|<\w+>.*|` +
	`(\$\{[\w.-]+:)*\$\{[\w.-]+:?\}*)\s*$`)

func standsIn(value string) bool { return filler.MatchString(value) }
