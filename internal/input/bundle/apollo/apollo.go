// Package apollo reads Apollo's exports: the zip of everything or of one app, and the file of one namespace.
//
// Names map to those that the reader serves Apollo's clients from. The import's app and env select among
// the namespaces of a zip, and name the namespace of a single file.
package apollo

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/model"
)

const (
	defaultNamespace = "application"
	defaultCluster   = "default"
	namespaceRecord  = ".appnamespace.metadata"
)

// documentEndings are those of the namespaces that are one whole document.
var documentEndings = []string{".yml", ".yaml", ".json", ".xml", ".txt"}

// namespace is one of Apollo's, in canonical names. Its name has no ending if it is properties.
type namespace struct{ app, cluster, name string }

func (n namespace) isDocument() bool { return slices.Contains(documentEndings, path.Ext(n.name)) }

// parseName reads a name of the form app+cluster+namespace.ending.
func parseName(fileName string) (n namespace, ok bool) {
	parts := strings.Split(model.Canonical(fileName), "+")
	if len(parts) != 3 || slices.Contains(parts, "") {
		return n, false
	}
	name, isProperties := strings.CutSuffix(parts[2], ".properties")
	n = namespace{app: parts[0], cluster: parts[1], name: name}
	return n, isProperties || n.isDocument()
}

// IsNamespaceFile reports whether a file is named as those in Apollo's zips are.
func IsNamespaceFile(fileName string) bool {
	_, ok := parseName(path.Base(fileName))
	return ok
}

// IsExport reports whether the paths of a zip are those of an export.
func IsExport(paths []string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return IsNamespaceFile(p) || strings.HasSuffix(p, namespaceRecord) })
}

// Read yields the keys of an export.
func Read(ctx context.Context, a *archive.Archive, r *reading.Reading) error {
	r.WarnOnce(reading.ApolloWorkingCopy)
	if a.Single {
		return readSingle(ctx, a.Files[0], r)
	}
	var records, namespaces []archive.File
	for _, f := range a.Files {
		switch {
		case strings.HasSuffix(f.Path, namespaceRecord):
			records = append(records, f)
		case strings.HasSuffix(f.Path, ".metadata"):
			r.Skip(reading.SkippedRecords, f.Path)
		case IsNamespaceFile(f.Name()):
			namespaces = append(namespaces, f)
		default:
			r.Skip(reading.SkippedForeign, f.Path)
		}
	}
	if err := archive.CheckSize(slices.Concat(records, namespaces)); err != nil {
		return err
	}
	known, err := readRecords(records, r)
	if err != nil {
		return err
	}
	links := links{filled: map[string]bool{}, overrides: map[string]override{}}
	for _, f := range namespaces {
		n, _ := parseName(f.Name())
		name := model.Name{App: known.appOf(n, r), Env: envOf(cmp.Or(model.Canonical(f.Folder()), r.Env), n.cluster)}
		if !r.Wants(name) {
			r.Skip(reading.SkippedElsewhere, f.Path+" ("+name.String()+")")
			continue
		}
		keys, err := readNamespace(ctx, f, n, name, false, r)
		if err != nil {
			return err
		}
		if keys > 0 {
			links.filled[name.App] = true
		}
		if keys > 0 && known.isLinked(n) {
			links.overrides[name.App] = override{n.name, f.Path}
		}
	}
	return links.emit(r)
}

func readSingle(ctx context.Context, f archive.File, r *reading.Reading) error {
	n, named := parseName(f.Name())
	if !named {
		n = namespace{app: r.App, name: strings.TrimSuffix(model.Canonical(f.Name()), ".properties")}
	}
	name := model.Name{App: r.App, Env: r.Env}
	if named && name.App == "" {
		name.App = owners{}.appOf(n, r)
	}
	if name.App == "" || name.Env == "" {
		return model.RefuseInput("names_missing", "Apollo's export of one namespace does not say where it belongs; give --app and --env")
	}
	if named && n.cluster != defaultCluster && !strings.HasSuffix(name.Env, "."+n.cluster) {
		return model.RefuseInput("names_missing.cluster",
			"the file is of the cluster {cluster}; give --env {env}",
			"cluster", model.Quote(n.cluster, 64), "env", model.Cut(envOf(name.Env, n.cluster), 100))
	}
	found := n.name == "" || n.name == defaultNamespace || name.App == n.name || strings.HasSuffix(name.App, "."+n.name)
	if !found {
		r.WarnOnce(reading.ApolloNamespace, "namespace", n.name, "app", name.App+"."+n.name)
	}
	_, err := readNamespace(ctx, f, n, name, !named, r)
	return err
}

func envOf(env, cluster string) string {
	if env == "" || cluster == defaultCluster {
		return env
	}
	return env + "." + cluster
}

// owners says, for each namespace that an app created, whether it is public.
type owners struct {
	public map[namespace]bool
	// publicNames are the names that other apps may override.
	publicNames map[string]bool
}

func readRecords(records []archive.File, r *reading.Reading) (owners, error) {
	known := owners{public: map[namespace]bool{}, publicNames: map[string]bool{}}
	for _, f := range records {
		text, err := r.Text(f)
		if err != nil {
			return known, err
		}
		var record struct {
			Name     string `json:"name"`
			AppID    string `json:"appId"`
			IsPublic bool   `json:"isPublic"`
		}
		if json.Unmarshal([]byte(text), &record) != nil || record.Name == "" || record.AppID == "" {
			return known, model.RefuseInput("bad_export.apollo_record",
				"the file is not Apollo's record of a namespace; export it again").At(f.Path, 0)
		}
		n := namespace{app: model.Canonical(record.AppID), name: model.Canonical(record.Name)}
		known.public[n] = record.IsPublic
		if record.IsPublic {
			known.publicNames[n.name] = true
		}
	}
	return known, nil
}

// appOf returns the app that holds a namespace. Another app's copy of a public one is an override, and so private.
func (o owners) appOf(n namespace, r *reading.Reading) string {
	if n.name == defaultNamespace {
		return n.app
	}
	public, recorded := o.public[namespace{app: n.app, name: n.name}]
	if public {
		return n.name
	}
	if !recorded && !o.publicNames[n.name] {
		r.List(reading.ApolloPrivate, "%s", n.name)
	}
	return n.app + "." + n.name
}
