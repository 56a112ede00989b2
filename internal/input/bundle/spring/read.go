package spring

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

// endings are those that Spring reads. Of files that differ only in them, a later one wins.
var endings = []string{".yaml", ".yml", ".properties"}

// File is a file of YAML or properties.
type File struct {
	archive.File
	// Stem is the canonical name without its Ending.
	Stem, Ending string
	// Place is the folder or group that the file is in. Nothing in the input gives places an order,
	// except that the top, which is "", comes first.
	Place string
	// Secret makes every key of the file a secret.
	Secret bool
}

// FileOf returns a file as Spring sees it, if Spring would read it.
func FileOf(f archive.File) (file File, ok bool) {
	name := model.Canonical(f.Name())
	ending := path.Ext(name)
	place, _ := path.Split(f.Path)
	file = File{File: f, Stem: strings.TrimSuffix(name, ending), Ending: ending, Place: place}
	return file, slices.Contains(endings, ending) && file.Stem != ""
}

func (f File) format() flat.Format {
	if f.Ending == ".properties" {
		return flat.Properties
	}
	return flat.YAML
}

// IsFolder reports whether any of a zip's paths is one that Spring would read.
func IsFolder(paths []string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return slices.Contains(endings, strings.ToLower(path.Ext(p))) })
}

// Read yields the keys of a folder, or of a single file.
func Read(ctx context.Context, a *archive.Archive, r *reading.Reading) error {
	var files []File
	var contents []archive.File
	for _, f := range a.Files {
		file, ok := FileOf(f)
		if !ok {
			r.Skip(reading.SkippedType, f.Path)
			continue
		}
		files, contents = append(files, file), append(contents, f)
	}
	if err := archive.CheckSize(contents); err != nil {
		return err
	}
	return read(ctx, files, true, r)
}

// ReadFiles yields the keys of files whose places say nothing about their apps and envs.
func ReadFiles(ctx context.Context, files []File, r *reading.Reading) error {
	return read(ctx, files, false, r)
}

func read(ctx context.Context, files []File, inFolder bool, r *reading.Reading) error {
	documents, err := parse(ctx, files, inFolder, r)
	if err != nil {
		return err
	}
	names := newNaming(files, documents, inFolder, r.Options)
	sources, err := stack(documents, names, r)
	if err != nil {
		return err
	}
	if err := settle(ctx, sources, r); err != nil {
		return err
	}
	for _, s := range sources {
		if err := emit(s, r); err != nil {
			return err
		}
	}
	return nil
}

func emit(s *source, r *reading.Reading) error {
	for _, entry := range s.entries {
		if s.overridden[propertyOf(entry.Key)] {
			continue
		}
		change := reading.Set(model.Origin{Sheet: s.file.Path, Line: entry.Line}, s.layer, entry.Key, entry.Value, entry.Comment)
		if s.file.Secret {
			change.Secret = model.Some(true)
		}
		if s.fault != nil {
			change.Faults = []model.Fault{*s.fault}
		}
		if loadsMore(entry.Key) {
			r.List(reading.NotFollowed, "%s (%s)", entry.Key, s.at(entry))
		}
		if strings.HasPrefix(entry.Value, "{cipher}") {
			r.List(reading.Cipher, "%s (%s)", entry.Key, s.at(entry))
		}
		if err := r.Emit(change); err != nil {
			return err
		}
	}
	return nil
}
