// Package nacos reads both layouts of the zip that Nacos exports.
//
// A data id of YAML or properties is read as Spring's file of that name. Any other is kept whole, as the
// key content of an app that is named after it. layers.DataID gives the names, as it does for Nacos's clients.
package nacos

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/bundle/spring"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

const (
	// encryptedPrefix starts the data ids that Nacos stores encrypted, and exports in the clear.
	encryptedPrefix = "cipher-"
	// maxMetadataBytes is ample for the most files that a zip may hold.
	maxMetadataBytes = 4 << 20
)

// record is what the later layout says about one data id.
type record struct {
	Group  string `yaml:"group"`
	DataID string `yaml:"dataId"`
	Type   string `yaml:"type"`
	Desc   string `yaml:"desc"`
}

// IsExport reports whether a zip is an export. The earlier layout may have no file that marks it.
func IsExport(paths []string, fileName string) bool {
	return strings.HasPrefix(path.Base(fileName), "nacos_config_export") || slices.ContainsFunc(paths, func(p string) bool {
		name := path.Base(p)
		return name == archive.NacosMeta || name == archive.NacosMetadata || strings.HasSuffix(path.Dir(p), "_GROUP")
	})
}

// Read yields the keys of an export.
func Read(ctx context.Context, a *archive.Archive, r *reading.Reading) error {
	if a.Single {
		return model.RefuseInput("bad_export.nacos_zip",
			"an export of Nacos is a zip; import it as it was downloaded, or leave out --format")
	}
	if err := archive.CheckSize(a.Files); err != nil {
		return err
	}
	records, err := readMetadata(a, r)
	if err != nil {
		return err
	}
	if r.Env == "" {
		r.WarnOnce(reading.NacosNoEnv)
	} else {
		r.WarnOnce(reading.NacosClients, "env", model.Cut(r.Env, 100))
	}
	e := sortOut(a, records, r)
	configs, empty, err := spring.ParseApart(ctx, e.configs, r)
	if err != nil {
		return err
	}
	names := newNaming(e, configs, r)
	for _, file := range slices.Concat(e.skipped, empty) {
		for _, name := range names.idOf(file).Stack().Choices {
			r.Protected[name] = true
		}
	}
	if err := configs.Emit(ctx, names.ofConfig, r); err != nil {
		return err
	}
	for _, f := range e.whole {
		if err := readWhole(f, records[f.Path], names, r); err != nil {
			return err
		}
	}
	return markTypes(e.configs, empty, names, r)
}

// export is the data ids of a zip, by what becomes of them. Each path is group/dataId.
type export struct {
	configs []spring.File
	whole   []archive.File
	skipped []string
}

func sortOut(a *archive.Archive, records map[string]record, r *reading.Reading) export {
	// The folder of an only group looks like one that encloses the zip, so paths have lost it.
	depth := 0
	if slices.ContainsFunc(a.Files, func(f archive.File) bool { return strings.Contains(f.Path, "/") }) {
		depth = 1
	}
	e, missing := export{skipped: slices.Clone(a.Hidden)}, maps.Clone(records)
	for _, f := range a.Files {
		if f.Path == archive.NacosMeta || f.Path == archive.NacosMetadata {
			continue
		}
		if f.Folder() == "" || strings.Count(f.Path, "/") != depth || strings.HasPrefix(f.Name(), ".") {
			r.Skip(reading.SkippedForeign, f.Path)
			e.skipped = append(e.skipped, f.Path)
			continue
		}
		f.Path = f.Folder() + "/" + f.Name()
		delete(missing, f.Path)
		if isDubbos(f) {
			r.Skip(reading.SkippedDubbo, f.Path)
		} else if config, ok := asConfig(f, records[f.Path]); ok {
			e.configs = append(e.configs, config)
		} else {
			e.whole = append(e.whole, f)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(missing)) {
		r.List(reading.NacosMissing, "%s", file)
		e.skipped = append(e.skipped, file)
	}
	return e
}

// readMetadata returns the records by group/dataId. The earlier layout has only app names, which decide nothing.
func readMetadata(a *archive.Archive, r *reading.Reading) (map[string]record, error) {
	i := slices.IndexFunc(a.Files, func(f archive.File) bool { return f.Path == archive.NacosMetadata })
	if i < 0 {
		return nil, nil
	}
	text, err := r.Text(a.Files[i])
	if err != nil {
		return nil, err
	}
	var content struct {
		Metadata []record `yaml:"metadata"`
	}
	if len(text) > maxMetadataBytes || yaml.Unmarshal([]byte(text), &content) != nil {
		return nil, model.RefuseInput("bad_export.nacos_list",
			"the file is not Nacos's list of data ids; export it again").At(archive.NacosMetadata, 0)
	}
	records := map[string]record{}
	for _, about := range content.Metadata {
		records[about.Group+"/"+about.DataID] = about
	}
	return records, nil
}

// dubbosGroup fits the groups in which Dubbo maps interfaces to applications, and keeps each revision of an application's services.
var dubbosGroup = regexp.MustCompile(`^(mapping(-.*)?|[0-9a-f]{32})$`)

// isDubbos reports whether a data id is a record that Dubbo wrote. That of a service has colons in its name.
func isDubbos(f archive.File) bool {
	_, isConfig := spring.FileOf(f)
	return !isConfig && (strings.Contains(f.Name(), ":") || dubbosGroup.MatchString(f.Folder()))
}

// asConfig goes by a data id's ending, as Spring's client of Nacos does, and by its type if it has none.
func asConfig(f archive.File, about record) (config spring.File, ok bool) {
	config, ok = spring.FileOf(f)
	if !ok && (about.Type == "yaml" || about.Type == "properties") {
		config, ok = spring.File{File: f, Stem: model.Canonical(f.Name()), Ending: "." + about.Type}, true
	}
	config.Place = f.Folder()
	config.Secret = strings.HasPrefix(f.Name(), encryptedPrefix)
	return config, ok
}

func readWhole(f archive.File, about record, names naming, r *reading.Reading) error {
	name, wanted := names.ofWhole(f)
	if !wanted {
		r.Skip(reading.SkippedElsewhere, f.Path)
		return nil
	}
	text, err := r.Exact(f)
	if err != nil {
		return err
	}
	change := flat.WholeFile(f.Path, name, model.DocumentKey, text)
	change.Description = model.Optional[string]{Value: about.Desc, Given: about.Desc != ""}
	if strings.HasPrefix(f.Name(), encryptedPrefix) {
		change.Secret = model.Some(true)
	}
	r.Map(f.Path, name.String()+" (content)")
	return r.Emit(change)
}

// markTypes records the type of each data id that has no ending to tell it, so that its clients get it in that syntax.
func markTypes(configs []spring.File, empty []string, names naming, r *reading.Reading) error {
	for i, f := range configs {
		name, wanted := names.ofConfig(&configs[i], "")
		if !wanted || names.idOf(f.Path).Type != "" || slices.Contains(empty, f.Path) {
			continue
		}
		if err := r.Emit(flat.Entry{Key: layers.NacosTypeKey, Value: f.Ending[1:], Line: 1}.Change(f.Path, name)); err != nil {
			return err
		}
	}
	return nil
}
