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

// wholeEndings are those of the files that Spring's server gives out as they are.
var wholeEndings = []string{".xml", ".json", ".conf", ".ini", ".toml"}

// Reads reports whether a folder's file is imported.
func Reads(name string) bool {
	ending := strings.ToLower(path.Ext(name))
	return slices.Contains(endings, ending) || slices.Contains(wholeEndings, ending)
}

// Read yields the keys and the whole files of a folder, or of a single file.
func Read(ctx context.Context, a *archive.Archive, r *reading.Reading) error {
	var configs []File
	var wanted, whole []archive.File
	skipped := slices.Clone(a.Hidden)
	for _, f := range a.Files {
		if !Reads(f.Path) {
			r.Skip(reading.SkippedType, f.Path)
			skipped = append(skipped, f.Path)
			continue
		}
		wanted = append(wanted, f)
		if file, ok := FileOf(f); ok {
			configs = append(configs, file)
		} else {
			whole = append(whole, f)
		}
	}
	if err := archive.CheckSize(wanted); err != nil {
		return err
	}
	documents, empty, err := parse(ctx, configs, true, r)
	if err != nil {
		return err
	}
	names, err := newNaming(ctx, configs, documents, r.Options)
	if err != nil {
		return err
	}
	protect(slices.Concat(skipped, empty), names, r)
	alone := len(names.stems) == 1 && len(documents) > 0 && documents[0].file == documents[len(documents)-1].file
	sources, err := stack(documents, names.of, func(s *source) (model.Name, bool) {
		layer := layerOf(s.app, s.profile, alone, r.Options)
		return layer, r.Wants(layer)
	}, r)
	if err != nil {
		return err
	}
	if err := settle(ctx, sources, true, r); err != nil {
		return err
	}
	if err := emitAll(sources, r); err != nil {
		return err
	}
	return emitWhole(whole, names, r)
}

// emitAll goes as Spring binds a map's keys: from the source that wins, and then from those beneath it.
func emitAll(sources []*source, r *reading.Reading) error {
	for _, s := range slices.Backward(sources) {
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
		change := entry.Change(s.file.Path, s.layer)
		change.Form.Given = change.Value.Given // to Spring, all of a properties file is text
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
