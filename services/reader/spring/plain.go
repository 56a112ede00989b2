package spring

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// plainFile returns a whole file as Spring's server gives one: logback-prod.xml before logback.xml, with its placeholders resolved.
func (r Request) plainFile(ctx context.Context, q reader.Read, v *reader.View, resolve bool) (string, error) {
	ending := path.Ext(r.File)
	names := []string{r.File}
	for _, profile := range r.Profiles {
		names = append(names, strings.TrimSuffix(r.File, ending)+"-"+profile+ending)
	}
	for _, name := range slices.Backward(names) {
		file, err := v.File(ctx, name)
		switch {
		case err != nil:
			return "", err
		case file != nil && resolve:
			return resolvePlaceholders(file.Value, func(key string) (*model.PublishedItem, error) {
				_, item, err := layers.Lookup(ctx, v.Layers, key)
				return item, err
			})
		case file != nil:
			return file.Value, nil
		}
	}
	return "", q.ErrNoFile(r.File)
}

// Placeholders can multiply a text, and refer to one another.
const (
	maxPlaceholders   = 20_000
	maxResolvedBytes  = 16 << 20
	maxReferenceDepth = 100
)

var errUnresolvable = model.Refuse(events.CodeInvalid, "bad_placeholders",
	"the file's placeholders refer to each other in a circle, or make over 16 MiB of text; correct them, or add resolvePlaceholders=false")

// resolver fills in ${key} and ${key:default}. One with neither a value nor a default stays as it is.
type resolver struct {
	lookup func(key string) (*model.PublishedItem, error)
	// placeholders and bytes count the work so far.
	placeholders, bytes int
}

// escaped stands for \${ while the rest is resolved, as it does in Spring's server.
const escaped = "$_{"

func resolvePlaceholders(text string, lookup func(string) (*model.PublishedItem, error)) (string, error) {
	r := &resolver{lookup: lookup}
	text, err := r.resolve(strings.ReplaceAll(text, `\${`, escaped), 0)
	return strings.ReplaceAll(text, escaped, "${"), err
}

func (r *resolver) resolve(text string, depth int) (string, error) {
	if r.bytes += len(text); depth > maxReferenceDepth || r.bytes > maxResolvedBytes || r.placeholders > maxPlaceholders {
		return "", errUnresolvable
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		end := outermost(rest, '}')
		if !found || end < 0 {
			return out.String() + text, nil
		}
		value, err := r.fill(rest[:end], depth+1)
		if err != nil {
			return "", err
		}
		out.WriteString(before + value)
		text = rest[end+1:]
	}
}

// fill returns what a placeholder stands for, given the text between its braces.
func (r *resolver) fill(inside string, depth int) (string, error) {
	r.placeholders++
	key, fallback := inside, ""
	colon := outermost(inside, ':')
	if colon >= 0 {
		key, fallback = inside[:colon], inside[colon+1:]
	}
	key, err := r.resolve(key, depth)
	if err != nil {
		return "", err
	}
	switch item, err := r.lookup(key); {
	case err != nil:
		return "", err
	case item != nil && isProperty(item):
		return r.resolve(textOf(item), depth)
	case colon >= 0:
		return r.resolve(fallback, depth)
	}
	return "${" + key + "}", nil
}

// outermost returns the offset of the first mark that is within no braces of the text's own, or -1.
func outermost(text string, mark byte) int {
	depth := 0
	for at := range len(text) {
		switch c := text[at]; {
		case c == mark && depth == 0:
			return at
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return -1
}
