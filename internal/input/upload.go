package input

import (
	"bytes"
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
	// Known is as in bundle.Options.
	Known func(ctx context.Context) (map[model.Name]bool, error)
}

// Result is what Read found, besides the changes.
type Result struct {
	Warnings []model.Message
	// ConfigFiles is false for a workbook or a CSV file.
	ConfigFiles bool
	// Covers says which stored items a single config file stands for: keys, or its own whole self. It is nil for any other input.
	Covers func(*model.Item) bool
	// Protected are the namespaces that skipped files may be for. An empty env stands for all of an app's.
	Protected map[model.Name]bool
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

// readUnnamedFormat goes by a file's name first. A file whose name says nothing is a table, unless it is some server's export.
func (u Upload) readUnnamedFormat(ctx context.Context, each func(*model.Change) error) (Result, error) {
	if format, ok := flat.FormatOf(u.FileName); ok && !isWorkbook(u.Path) {
		exported, isExport := bundle.Recognise(u.Path, u.FileName)
		if isExport {
			return u.readConfig(ctx, exported, each)
		}
		return u.readConfig(ctx, string(format), each)
	}
	hasRows := false
	warnings, err := ReadFile(ctx, u.Path, u.Options, func(change *model.Change) error {
		hasRows = true
		return each(change)
	})
	if _, refused := errors.AsType[*model.Refusal](err); refused && !hasRows {
		if format, ok := bundle.Recognise(u.Path, u.FileName); ok {
			return u.readConfig(ctx, format, each)
		}
	}
	return Result{Warnings: warnings}, err
}

// isWorkbook recognises a zip, or a spreadsheet that was saved as XML. No config file is either, whatever it is called.
func isWorkbook(path string) bool {
	var start []byte
	_ = withFile(path, func(content *io.SectionReader) (err error) { // reading it in earnest meets the same error
		start, err = io.ReadAll(io.LimitReader(content, 1024))
		return err
	})
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.Contains(start, []byte("schemas-microsoft-com:office:spreadsheet"))
}

func (u Upload) readConfig(ctx context.Context, format string, each func(*model.Change) error) (Result, error) {
	switch format {
	case bundle.Spring, bundle.Apollo, bundle.Nacos, bundle.Consul:
		return u.readBundle(ctx, format, each)
	}
	result, err := u.readSingle(ctx, flat.Format(format), each)
	switch {
	case errors.Is(err, single.ErrProfiles):
		return u.readProfiles(ctx, flat.Format(format), each)
	case errors.Is(err, single.ErrNoKeys):
		return u.readSingle(ctx, flat.Whole, each)
	}
	return result, err
}

// readProfiles reads a single file as Spring's, for which the name must tell the syntax.
func (u Upload) readProfiles(ctx context.Context, format flat.Format, each func(*model.Change) error) (Result, error) {
	if byName, _ := flat.FormatOf(u.FileName); byName != format {
		if u.App == "" {
			return Result{}, model.RefuseInput("namespace_needed.app",
				"the file has documents for profiles, and its name does not tell the app; give --app")
		}
		u.FileName = model.SharedApp + "." + string(format)
	}
	return u.readBundle(ctx, bundle.Spring, each)
}

func (u Upload) readBundle(ctx context.Context, format string, each func(*model.Change) error) (Result, error) {
	found, err := bundle.Read(ctx, u.Path, bundle.Options{
		Format: format, FileName: u.FileName, App: u.App, Env: u.Env, Profiles: u.Profiles, Known: u.Known,
		Encoding: u.Options.Encoding, DefaultEncoding: u.Options.DefaultEncoding, Memory: u.Options.Memory,
	}, each)
	result := Result{Warnings: found.Warnings, ConfigFiles: true, Protected: found.Protected}
	if found.Single {
		result.Covers = isKey
	}
	return result, err
}

func isKey(item *model.Item) bool { return item.Form != model.FormFile }

func (u Upload) readSingle(ctx context.Context, format flat.Format, each func(*model.Change) error) (Result, error) {
	file := single.File{Format: format, StoredKeys: u.StoredKeys, BaseName: u.FileName[strings.LastIndexAny(u.FileName, `/\`)+1:]}
	if app, name := model.Canonical(u.App), model.Canonical(file.BaseName); app == name || strings.HasSuffix(app, "."+name) {
		file.BaseName = model.DocumentKey // the app is that document of Nacos's or Apollo's
	}
	if model.IsFileName(u.FileName) {
		file.Name = u.FileName
	}
	r := sheet.NewReading(u.Options, each)
	if len(u.Profiles) > 0 {
		r.Warn("", "profiles_ignored", "--profiles is ignored, because the file goes into one namespace")
	}
	err := withFile(u.Path, func(content *io.SectionReader) error {
		file.Content = content
		return single.Read(ctx, file, r, each)
	})
	result := Result{Warnings: r.Warnings, ConfigFiles: true, Covers: isKey}
	if format == flat.Whole {
		result.Covers = func(*model.Item) bool { return false }
	}
	return result, err
}

// Formats lists what an import's format option may be.
var Formats = []string{"xlsx", "csv", "yaml", "properties", "json", "toml", "env", "file", "spring", "apollo", "nacos", "consul"}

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
