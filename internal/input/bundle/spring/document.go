package spring

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

var (
	// onProfile matches the key that ties a document to profiles, and its form before Spring Boot 2.4.
	onProfile  = regexp.MustCompile(`(?i)^spring\.(config\.activate\.on[-_]?profile|profiles)(\[\d+\])?$`)
	onPlatform = regexp.MustCompile(`(?i)^spring\.config\.activate\.on[-_]?cloud[-_]?platform$`)
	loadsMore  = regexp.MustCompile(`(?i)^spring\.(config\.import|profiles\.(include|group))($|[.\[])`).MatchString
)

// document is one of a file's documents, without the keys that say when it applies.
type document struct {
	file    *File
	entries []flat.Entry
	// profiles are those of which any one makes the document apply. With none, it always does.
	profiles []string
	// condition is set if it takes more than that.
	condition model.Message
}

// parse also returns the paths of the files that hold no keys.
func parse(ctx context.Context, files []File, inFolder bool, r *reading.Reading) (documents []document, empty []string, err error) {
	for i := range files {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		file := &files[i]
		text, err := r.Text(file.File)
		if err != nil {
			return nil, nil, err
		}
		parsed, err := r.Parse(file.format(), file.Path, text)
		if err != nil {
			return nil, nil, err
		}
		if inFolder && file.format() == flat.Properties && hasRawNonASCII(text, parsed) {
			r.List(reading.Latin1, "%s", file.Path)
		}
		before := len(documents)
		for _, p := range parsed {
			if d := newDocument(file, p.Entries); len(d.entries) > 0 {
				documents = append(documents, d)
			}
		}
		if len(documents) == before {
			r.Skip(reading.SkippedEmpty, file.Path)
			empty = append(empty, file.Path)
		}
	}
	return documents, empty, nil
}

// hasRawNonASCII is false for a file that has such characters only as escapes, or only in comments.
func hasRawNonASCII(text string, documents []flat.Document) bool {
	beyondASCII := func(text string) bool { return utf8.RuneCountInString(text) != len(text) }
	return beyondASCII(text) && slices.ContainsFunc(documents, func(d flat.Document) bool {
		return slices.ContainsFunc(d.Entries, func(entry flat.Entry) bool { return beyondASCII(entry.Value) })
	})
}

func newDocument(file *File, entries []flat.Entry) document {
	d := document{file: file}
	d.entries = slices.DeleteFunc(entries, func(entry flat.Entry) bool {
		switch {
		case onProfile.MatchString(entry.Key):
			d.addProfiles(entry.Value)
		case onPlatform.MatchString(entry.Key):
			d.condition = model.Say("condition.platform", "on the cloud platform {platform}", "platform", model.Quote(entry.Value, 64))
		default:
			return false
		}
		return true
	})
	slices.Sort(d.profiles)
	d.profiles = slices.Compact(d.profiles)
	return d
}

// addProfiles reads a list of profile expressions. Layers can express "or", but neither "not" nor "and".
func (d *document) addProfiles(expressions string) {
	if strings.ContainsAny(expressions, "!&") || strings.Contains(expressions, "${") {
		d.condition = model.Say("condition.expression", "under the profile expression {expression}",
			"expression", model.Quote(expressions, 100))
		return
	}
	for profile := range strings.FieldsFuncSeq(expressions, func(c rune) bool { return strings.ContainsRune(",|()", c) }) {
		if profile = model.Canonical(profile); profile != "" {
			d.profiles = append(d.profiles, profile)
		}
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// propertyOf returns the outermost list that a key is in, or else the key. Spring takes a list whole from one document.
func propertyOf(key string) string {
	if at := listIndex.FindStringIndex(key); at != nil {
		return key[:at[0]]
	}
	return key
}
