package credential

import (
	"regexp"
	"strings"
)

// Match is how a text was found in a secret.
type Match uint8

// The matches.
const (
	// PartOnly means that the secret holds the text only as a part of a password, or of something that may be one.
	PartOnly Match = iota
	WholeValue
	WholeField
)

var (
	// address fits a URL or a DSN.
	address = regexp.MustCompile(`\w+://[^\s"<>]+|\S+@(?:tcp|unix)\(\S+|jdbc:\S+`)
	// fieldStart and fieldEnd fit the text before and after a field of a document.
	fieldStart = regexp.MustCompile(`(=[ \t]*|:[ \t]+|\n[ \t]*- |[:=\[,]\s*["']|>\s*|\$\{[\w.-]+:)$`)
	fieldEnd   = regexp.MustCompile(`^(["'];?(\s|$|[,}\]/>])|\s*</|\}|;?[ \t\r]*(\n|$)|; *[\w ]+=|[,& ]+[\w.-]+=)`)
)

const (
	addressMarks = `/:@?&=;,()[]{}#'`
	// nearby is how many bytes on each side of a text say whether it is a field.
	nearby = 80
)

// Find returns where a text may be replaced in a secret, as offsets in order. That is where it is the whole value, or
// whole fields of a URL or a document. A part of a password is never among them.
func Find(value, text string) (offsets []int, match Match) {
	if value == text {
		return []int{0}, WholeValue
	}
	layout := layoutOf(value)
	for from := 0; ; {
		at := strings.Index(value[from:], text)
		if at < 0 {
			return offsets, match
		}
		found := span{from + at, from + at + len(text)}
		if from = found.start + 1; layout.isField(found) {
			offsets, match, from = append(offsets, found.start), WholeField, found.end
		}
	}
}

// layout says what each byte of a secret belongs to.
type layout struct {
	value                   string
	inCredential, inAddress []bool
	isDocument              bool
}

func layoutOf(value string) layout {
	l := layout{value: value, inCredential: make([]bool, len(value)), inAddress: make([]bool, len(value))}
	trimmed := strings.TrimSpace(value)
	l.isDocument = strings.Contains(trimmed, "\n") || strings.HasPrefix(trimmed, `{"`) || strings.HasPrefix(trimmed, "<")
	for at := range credentials(value) {
		l.isDocument = true
		mark(l.inCredential[at.start:at.end])
	}
	for _, at := range address.FindAllStringIndex(value, -1) {
		mark(l.inAddress[at[0]:at[1]])
	}
	return l
}

func mark(bytes []bool) {
	for i := range bytes {
		bytes[i] = true
	}
}

// splitsCredential reports whether a credential lies on both sides of an offset.
func (l layout) splitsCredential(at int) bool {
	return at > 0 && at < len(l.value) && l.inCredential[at-1] && l.inCredential[at]
}

// partsAddress reports whether an address, or one of its parts, starts or ends at an offset.
func (l layout) partsAddress(at int) bool {
	return at == 0 || at == len(l.value) || l.inAddress[at-1] != l.inAddress[at] ||
		strings.ContainsAny(l.value[at-1:at+1], addressMarks)
}

func (l layout) isField(s span) bool {
	switch {
	case l.splitsCredential(s.start), l.splitsCredential(s.end):
		return false
	case l.inCredential[s.start] && l.inCredential[s.end-1]:
		return true
	case l.inAddress[s.start] && l.inAddress[s.end-1]:
		return l.partsAddress(s.start) && l.partsAddress(s.end)
	}
	return l.isDocument && fieldStart.MatchString(l.value[max(s.start-nearby, 0):s.start]) &&
		fieldEnd.MatchString(l.value[s.end:min(s.end+nearby, len(l.value))])
}
