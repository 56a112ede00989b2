package input

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/input/single"
	"github.com/sluice/sluice/internal/model"
)

// Upload is a file of any format, with what its sender said about it.
type Upload struct {
	// Path is where the file is, and FileName is what its sender calls it.
	Path, FileName string
	// Format is one of Formats, or empty.
	Format   string
	App, Env string
	Profiles []string
	Options  sheet.Options
	// StoredKeys is as in single.File.
	StoredKeys func(ctx context.Context, variables []string) (map[string][]string, error)
}

// Result is what Read found, besides the changes.
type Result struct {
	Warnings []model.Message
	// ConfigFiles is false for a workbook or a CSV file.
	ConfigFiles bool
}

// Read chooses a format for an upload and calls each for every change in it. Its errors are as those of ReadFile.
func Read(ctx context.Context, u Upload, each func(*model.Change) error) (Result, error) {
	u.Options.HasApp, u.Options.HasEnv = u.App != "", u.Env != ""
	switch u.Format {
	case "":
		return u.readUnnamedFormat(ctx, each)
	case "xlsx", "csv":
		warnings, err := ReadFile(ctx, u.Path, u.Options, each)
		return Result{Warnings: warnings}, err
	}
	return u.readConfig(ctx, u.Format, each)
}

// readUnnamedFormat tries a table first, because a table is known by its content, whatever the file is called.
func (u Upload) readUnnamedFormat(ctx context.Context, each func(*model.Change) error) (Result, error) {
	hasRows := false
	warnings, err := ReadFile(ctx, u.Path, u.Options, func(change *model.Change) error {
		hasRows = true
		return each(change)
	})
	byName, isNamed := flat.FormatOf(u.FileName)
	if _, refused := errors.AsType[*model.Refusal](err); refused && !hasRows {
		if format, ok := bundle.Recognise(u.Path, u.FileName); ok {
			return u.readConfig(ctx, format, each)
		}
		if isNamed {
			return u.readConfig(ctx, string(byName), each)
		}
	}
	if isNamed && hasRows {
		warnings = append(warnings,
			model.Say("read_as_table",
				"the file has a table's header, so it is read as a table; if it is not one, give --format {format}", "format", byName))
	}
	return Result{Warnings: warnings}, err
}

func (u Upload) readConfig(ctx context.Context, format string, each func(*model.Change) error) (Result, error) {
	result := Result{ConfigFiles: true}
	var err error
	switch format {
	case bundle.Spring, bundle.Apollo, bundle.Nacos, bundle.Consul:
		result.Warnings, err = u.readBundle(ctx, format, each)
	default:
		result.Warnings, err = u.readSingle(ctx, flat.Format(format), each)
	}
	if errors.Is(err, single.ErrProfiles) {
		result.Warnings, err = u.readProfiles(ctx, flat.Format(format), each)
	}
	return result, err
}

// readProfiles reads a single file as Spring's, for which the name must tell the syntax.
func (u Upload) readProfiles(ctx context.Context, format flat.Format, each func(*model.Change) error) ([]model.Message, error) {
	if byName, _ := flat.FormatOf(u.FileName); byName != format {
		if u.App == "" {
			return nil, model.RefuseInput("namespace_needed.app",
				"the file has documents for profiles, and its name does not tell the app; give --app")
		}
		u.FileName = model.SharedApp + "." + string(format)
	}
	return u.readBundle(ctx, bundle.Spring, each)
}

func (u Upload) readBundle(ctx context.Context, format string, each func(*model.Change) error) (warnings []model.Message, err error) {
	return bundle.Read(ctx, u.Path, bundle.Options{
		Format: format, FileName: u.FileName, App: u.App, Env: u.Env, Profiles: u.Profiles,
		Encoding: u.Options.Encoding, DefaultEncoding: u.Options.DefaultEncoding, Memory: u.Options.Memory,
	}, each)
}

func (u Upload) readSingle(ctx context.Context, format flat.Format, each func(*model.Change) error) (warnings []model.Message, err error) {
	file := single.File{Format: format, StoredKeys: u.StoredKeys}
	if model.IsFileName(u.FileName) {
		file.Name = u.FileName
	}
	r := sheet.NewReading(u.Options, each)
	if len(u.Profiles) > 0 {
		r.Warn("", "profiles_ignored", "--profiles is ignored, because the file goes into one namespace")
	}
	err = withFile(u.Path, func(content *io.SectionReader) error {
		file.Content = content
		return single.Read(ctx, file, r, each)
	})
	return r.Warnings, err
}

// Formats lists what an import's format option may be.
var Formats = []string{"xlsx", "csv", "yaml", "properties", "json", "env", "spring", "apollo", "nacos", "consul"}

// CheckFormat reports whether there is such a format. The empty name leaves it to the file.
func CheckFormat(name string) error {
	if name != "" && !slices.Contains(Formats, name) {
		return model.Say("unknown_format", "unknown format {format}; use one of {formats}",
			"format", model.Quote(name, 40), "formats", strings.Join(Formats, ", "))
	}
	return nil
}

// SplitProfiles returns the names in a list that has commas between them.
func SplitProfiles(list string) (profiles []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			profiles = append(profiles, name)
		}
	}
	return profiles
}
