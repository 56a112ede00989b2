package single

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/model"
)

// ErrProfiles means that a file has documents for Spring profiles, so it is not one namespace's. Nothing has been yielded.
var ErrProfiles = errors.New("the file has documents for profiles")

// ErrNoKeys means that a file is a JSON array, so it can only be imported whole. Nothing has been yielded.
var ErrNoKeys = errors.New("the file is a JSON array")

// File is a config file.
type File struct {
	Content *io.SectionReader
	Format  flat.Format
	// Name is what changes and errors give as their origin. It may be empty. BaseName is a whole file's key.
	Name, BaseName string
	// StoredKeys returns the stored keys that have each of some variables as their name. It may be nil.
	StoredKeys func(ctx context.Context, variables []string) (map[string][]string, error)
}

// Read calls each for every key. The changes name no namespace, which the import's options supply.
func Read(ctx context.Context, file File, r *sheet.Reading, each func(*model.Change) error) error {
	if file.Content.Size() > flat.MaxBytes {
		return flat.TooLarge()
	}
	if file.Format == flat.Whole {
		return readWhole(file, r, each)
	}
	content, err := text.Decode(file.Content, r)
	if err != nil {
		return file.place(err)
	}
	if tableHeader.MatchString(content) {
		return file.place(model.RefuseInput("table_as_config",
			"the file is named like a config file, but starts with a table's header; give --format csv, or rename it"))
	}
	if file.Format == flat.JSON && flat.IsJSONArray(content) {
		return ErrNoKeys
	}
	memory := flat.Memory(file.Format, content)
	defer r.Memory.Return(memory)
	if err := r.Memory.Take(memory); err != nil {
		return err
	}
	entries, err := file.parse(content, r)
	if err != nil {
		return file.place(err)
	}
	storedKeys, err := file.storedKeys(ctx, entries)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := each(file.change(entry, storedKeys[entry.Key])); err != nil {
			return err
		}
	}
	return nil
}

// place adds the file's name to a refusal.
func (f File) place(err error) error {
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		return refusal.At(f.Name, refusal.Faults[0].Origin.Line)
	}
	return err
}

func (f File) parse(content string, r *sheet.Reading) ([]flat.Entry, error) {
	documents, err := flat.Parse(f.Format, content, func(line int, warning model.Message) {
		r.Note(model.Say("place.line", "line {line}", "line", line).Then(warning))
	})
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, model.RefuseInput("no_rows.config", "the file has no keys; add some, or import another file")
	case (f.Format == flat.YAML || f.Format == flat.Properties) && slices.ContainsFunc(documents, isForProfile):
		return nil, ErrProfiles
	case !r.HasApp || !r.HasEnv:
		return nil, model.RefuseInput("namespace_needed",
			"a config file does not name its namespace; give both --app and --env, or --format spring to go by the file's name")
	}
	if r.Sheet != "" {
		r.Warn("", "sheet_ignored", "--sheet is ignored, because a text file has no sheets")
	}
	if len(documents) > 1 {
		r.Warn("", "documents_merged", "the file's {count} documents are merged; a later key or list replaces an earlier one",
			"count", len(documents))
	}
	entries := flat.Merge(documents)
	if f.Format == flat.Properties && hasRawNonASCII(content, entries) {
		r.Warn("", "properties_latin1",
			"characters beyond ASCII are kept as written, but Spring reads a properties file as ISO-8859-1 unless told otherwise")
	}
	return entries, nil
}

// tableHeader fits a first line that has only the names of columns, key and value among them.
var tableHeader = regexp.MustCompile(`(?i)^([\w "]+[,;])*"?key"?[,;]"?value"?([,;][\w "]+)*[\r\n]`)

func isForProfile(document flat.Document) bool {
	return slices.ContainsFunc(document.Entries, func(entry flat.Entry) bool {
		key := strings.ToLower(model.ListOf(entry.Key))
		return key == "spring.profiles" || strings.HasPrefix(key, "spring.config.activate.")
	})
}

// hasRawNonASCII is false for a file that has such characters only as escapes, or only in comments.
func hasRawNonASCII(content string, entries []flat.Entry) bool {
	beyondASCII := func(text string) bool { return utf8.RuneCountInString(text) != len(text) }
	return beyondASCII(content) && slices.ContainsFunc(entries, func(entry flat.Entry) bool { return beyondASCII(entry.Value) })
}

func (f File) storedKeys(ctx context.Context, entries []flat.Entry) (map[string][]string, error) {
	if f.Format != flat.Env || f.StoredKeys == nil {
		return nil, nil
	}
	variables := make([]string, len(entries))
	for i, entry := range entries {
		variables[i] = entry.Key
	}
	return f.StoredKeys(ctx, variables)
}

// change returns an entry's change. storedKeys are those that a variable may mean.
func (f File) change(entry flat.Entry, storedKeys []string) *model.Change {
	change := entry.Change(f.Name, model.Name{})
	change.OfList = f.Format != flat.Env
	if len(storedKeys) > 0 && (entry.Key != storedKeys[0] || entry.Key == strings.ToUpper(entry.Key)) {
		change.Form.Given = false // the stored key has this name already
	}
	switch {
	case len(storedKeys) == 1:
		change.Key = storedKeys[0]
	case len(storedKeys) > 1 && !slices.Contains(storedKeys, entry.Key):
		change.Faults = []model.Fault{{
			Field: model.FieldKey.String(), Code: "ambiguous_variable",
			Message: "the variable could mean the key " + storedKeys[0] + " or " + storedKeys[1] + "; write the key in its place",
			Params:  []string{"first", storedKeys[0], "second", storedKeys[1]},
		}}
	}
	return change
}
