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

// contents are the files of one input, by what becomes of them.
type contents struct {
	configs []File
	whole   []archive.File
	skipped []string
	// inFolder is false if the files' places say nothing about their apps and envs.
	inFolder bool
}

// Read yields the keys and the whole files of a folder, or of a single file.
func Read(ctx context.Context, a *archive.Archive, r *reading.Reading) error {
	all := contents{skipped: slices.Clone(a.Hidden), inFolder: true}
	var wanted []archive.File
	for _, f := range a.Files {
		if !Reads(f.Path) {
			r.Skip(reading.SkippedType, f.Path)
			all.skipped = append(all.skipped, f.Path)
			continue
		}
		wanted = append(wanted, f)
		if file, ok := FileOf(f); ok {
			all.configs = append(all.configs, file)
		} else {
			all.whole = append(all.whole, f)
		}
	}
	if err := archive.CheckSize(wanted); err != nil {
		return err
	}
	return all.read(ctx, r)
}

// ReadFiles yields the keys of files whose places say nothing about their apps and envs. skipped are the paths of any others.
func ReadFiles(ctx context.Context, files []File, skipped []string, r *reading.Reading) error {
	return contents{configs: files, skipped: skipped}.read(ctx, r)
}

func (c contents) read(ctx context.Context, r *reading.Reading) error {
	documents, empty, err := parse(ctx, c.configs, c.inFolder, r)
	if err != nil {
		return err
	}
	names, err := newNaming(ctx, c.configs, documents, c.inFolder, r.Options)
	if err != nil {
		return err
	}
	protect(slices.Concat(c.skipped, empty), names, r)
	sources, err := stack(documents, names, r)
	if err != nil {
		return err
	}
	if err := settle(ctx, sources, r); err != nil {
		return err
	}
	// Spring binds a map's keys from the source that wins, and then from those beneath it.
	for _, s := range slices.Backward(sources) {
		if err := emit(s, r); err != nil {
			return err
		}
	}
	return emitWhole(c.whole, names, r)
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
