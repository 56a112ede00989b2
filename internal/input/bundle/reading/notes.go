package reading

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Note is a kind of warning. Package bundle words them.
type Note int

// The notes, the gravest first.
const (
	Precedence Note = iota
	NotFollowed
	Cipher
	Spellings
	ProfileOrder
	OnlyByDefault
	Overridden
	Latin1
	NacosMissing
	NacosNoEnv
	ApolloNamespace
	ApolloPrivate
	ApolloWorkingCopy
	ConsulFlags
	SkippedElsewhere
	SkippedShort
	SkippedFolder
	SkippedBinary
	SkippedForeign
	SkippedType
	SkippedEmpty
	SkippedRecords
	SkippedHidden
	Mapped
	LeftOut
)

// The bounds on warnings. Each kind has its own, so that many of one kind never crowd out another.
const (
	maxListed       = 30
	maxLineWarnings = 20
	maxMappings     = 200
	mappingsPerLine = 10
	maxItemLength   = 400
)

// list is the first few of many things.
type list struct {
	first []string
	more  int
}

func (l *list) add(item string, limit int) {
	item = fmt.Sprintf("%.*s", maxItemLength, item)
	switch {
	case slices.Contains(l.first, item):
	case len(l.first) < limit:
		l.first = append(l.first, item)
	default:
		l.more++
	}
}

func (l *list) String() string {
	text := strings.Join(l.first, ", ")
	if l.more > 0 {
		return fmt.Sprintf("%s and %d more", text, l.more)
	}
	return text
}

// notes gathers the warnings of one input.
type notes struct {
	wording  map[Note]string
	said     []string
	lists    map[Note]*list
	lines    list
	mappings list
}

// Warn adds a warning that is given once for the input.
func (n *notes) Warn(note Note, args ...any) {
	n.said = append(n.said, fmt.Sprintf(n.wording[note], args...))
}

// List adds a thing to the one warning that lists all of its kind.
func (n *notes) List(note Note, format string, args ...any) {
	if n.lists[note] == nil {
		n.lists[note] = &list{}
	}
	n.lists[note].add(fmt.Sprintf(format, args...), maxListed)
}

// Skip names a file or key that is not imported.
func (n *notes) Skip(why Note, name string) { n.List(why, "%s", name) }

// Map says where a file's keys go.
func (n *notes) Map(from string, to ...string) {
	n.mappings.add(from+" → "+strings.Join(to, " + "), maxMappings)
}

// Warnings returns all the warnings so far.
func (n *notes) Warnings() []string {
	warnings := slices.Clone(n.said)
	for _, note := range slices.Sorted(maps.Keys(n.lists)) {
		warnings = append(warnings, fmt.Sprintf(n.wording[note], n.lists[note]))
	}
	warnings = append(warnings, n.lines.first...)
	for some := range slices.Chunk(n.mappings.first, mappingsPerLine) {
		warnings = append(warnings, fmt.Sprintf(n.wording[Mapped], strings.Join(some, ", ")))
	}
	if n.lines.more > 0 || n.mappings.more > 0 {
		warnings = append(warnings, n.wording[LeftOut])
	}
	return warnings
}
