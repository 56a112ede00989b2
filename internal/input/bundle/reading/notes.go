package reading

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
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
	NacosProfiles
	NacosNoEnv
	NacosClients
	ApolloNamespace
	ApolloPrivate
	ApolloLinked
	ApolloWorkingCopy
	ApolloEmpty
	ConsulFlags
	SkippedElsewhere
	SkippedShort
	SkippedDubbo
	SkippedBinary
	SkippedForeign
	SkippedType
	SkippedEmpty
	SkippedRecords
	SkippedHidden
	Mapped
)

// The bounds on warnings. Each kind has its own, so that many of one kind never crowd out another.
const (
	maxListed       = 30
	maxLineWarnings = 20
	maxMappings     = 200
	mappingsPerLine = 10
	maxItemLength   = 400
)

// Wording is the code and the text of a kind of warning.
type Wording struct{ Code, Text string }

// addNew adds an item to a sample that does not name it yet.
func addNew(sample *model.Sample, item string) {
	if item = model.Cut(item, maxItemLength); !slices.Contains(sample.First, item) {
		sample.Add("%s", item)
	}
}

// notes gathers the warnings of one input.
type notes struct {
	wording map[Note]Wording
	once    []model.Message
	lists   map[Note]*model.Sample
	// lines are about single files and lines. moreLines is true if some were left out.
	lines     []model.Message
	moreLines bool
	mappings  model.Sample
}

func (n *notes) say(note Note, params ...any) model.Message {
	return model.Say(n.wording[note].Code, n.wording[note].Text, params...)
}

// WarnOnce adds a warning that is given once for the input.
func (n *notes) WarnOnce(note Note, params ...any) { n.once = append(n.once, n.say(note, params...)) }

// warnAt adds a warning about a file or a line.
func (n *notes) warnAt(place string, warning model.Message) {
	warning = model.Message{Text: model.Cut(place, maxItemLength)}.Then(warning)
	switch {
	case slices.ContainsFunc(n.lines, func(m model.Message) bool { return m.Text == warning.Text }):
	case len(n.lines) < maxLineWarnings:
		n.lines = append(n.lines, warning)
	default:
		n.moreLines = true
	}
}

// List adds a thing to the one warning that lists all of its kind.
func (n *notes) List(note Note, format string, args ...any) {
	if n.lists[note] == nil {
		n.lists[note] = &model.Sample{Most: maxListed}
	}
	addNew(n.lists[note], fmt.Sprintf(format, args...))
}

// Skip names a file or key that is not imported.
func (n *notes) Skip(why Note, name string) { n.List(why, "%s", name) }

// Map says where a file's keys go.
func (n *notes) Map(from string, to ...string) {
	addNew(&n.mappings, from+" → "+strings.Join(to, " + "))
}

// Warnings returns all the warnings so far.
func (n *notes) Warnings() []model.Message {
	warnings := slices.Clone(n.once)
	for _, note := range slices.Sorted(maps.Keys(n.lists)) {
		warnings = append(warnings, n.say(note, "list", *n.lists[note]))
	}
	warnings = append(warnings, n.lines...)
	for some := range slices.Chunk(n.mappings.First, mappingsPerLine) {
		warnings = append(warnings, n.say(Mapped, "list", strings.Join(some, ", ")))
	}
	if n.moreLines || n.mappings.Count > maxMappings {
		warnings = append(warnings, sheet.MoreWarnings)
	}
	return warnings
}
