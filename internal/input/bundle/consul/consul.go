// Package consul reads what `consul kv export` prints, and the like array from Consul's HTTP API.
//
// A key is app/env/key, unless the export is laid out for Spring Cloud Consul. The import's app or env selects
// the keys that have it; if none does, it replaces theirs.
package consul

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/model"
)

type item struct {
	Key       *string `json:"key"`
	Flags     uint64  `json:"flags"`
	Value     string  `json:"value"`
	Namespace string  `json:"namespace"`
	Partition string  `json:"partition"`
}

// IsItem reports whether a JSON object has the fields of one of Consul's keys.
func IsItem(fields map[string]json.RawMessage) bool {
	exported := fields["key"] != nil && fields["flags"] != nil && fields["value"] != nil
	served := fields["Key"] != nil && fields["Flags"] != nil && fields["Value"] != nil
	return exported || served
}

// Read yields the keys of an export.
func Read(ctx context.Context, a *archive.Archive, r *reading.Reading) error {
	if len(a.Files) != 1 {
		return model.RefuseInput("bad_export.consul_zip", "an export of Consul is one JSON file; unpack the zip and import each by itself")
	}
	file := a.Files[0].Path
	text, err := r.Text(a.Files[0])
	if err != nil {
		return err
	}
	names := &naming{options: model.Name{App: r.App, Env: r.Env}, sources: map[model.Name]string{}, springPrefixes: map[string]bool{}}
	var paths []string
	err = reading.Items(ctx, file, text, func(it item, line int) error {
		if it.Key == nil {
			return model.RefuseInput("bad_export.consul_key", "the item has no key; export it again, or check --format").At(file, line)
		}
		paths = append(paths, *it.Key)
		return nil
	})
	if err != nil {
		return err
	}
	names.survey(paths)
	return reading.Items(ctx, file, text, func(it item, line int) error {
		return readItem(it, model.Origin{Sheet: file, Line: line}, names, r)
	})
}

func readItem(it item, origin model.Origin, names *naming, r *reading.Reading) error {
	path := *it.Key
	if strings.HasSuffix(path, "/") && it.Value == "" { // a folder
		return nil
	}
	own, key, ok := names.split(path)
	if !ok || key == "" {
		r.Skip(reading.SkippedShort, path)
		return nil
	}
	if !names.selects(own) {
		r.Skip(reading.SkippedElsewhere, strings.TrimSuffix(path, key))
		return nil
	}
	value, err := base64.StdEncoding.DecodeString(it.Value)
	if err != nil {
		return model.RefuseInput("bad_export.consul_value",
			"the value of {key} is not base64; export it again, and do not edit the file",
			"key", model.Quote(path, 255)).At(origin.Sheet, origin.Line)
	}
	name := model.Name{App: cmp.Or(r.App, own.App), Env: cmp.Or(r.Env, own.Env)}
	if !utf8.Valid(value) || strings.ContainsRune(string(value), 0) {
		r.Skip(reading.SkippedBinary, path)
		r.Protected[name] = true
		return nil
	}
	if it.Flags != 0 {
		r.List(reading.ConsulFlags, "%s", path)
	}

	source := strings.TrimSuffix(path, key) + "*"
	if scope := strings.Trim(it.Partition+"/"+it.Namespace, "/"); scope != "" {
		source += " in " + scope
	}
	switch earlier, seen := names.sources[name]; {
	case !seen:
		names.sources[name] = source
		r.Map(source, name.String())
	case earlier != source:
		return model.RefuseInput("namespaces_collide",
			"both {first} and {second} would go to {namespace}; export each by itself, or leave out --app and --env",
			"first", model.Quote(earlier, 200), "second", model.Quote(source, 200), "namespace",
			model.Cut(name, 200)).At(origin.Sheet, origin.Line)
	}
	if names.isSprings(path) {
		return emitSprings(origin, name, path, key, string(value), r)
	}
	return r.Emit(&model.Change{Origin: origin, Name: name, Key: key, Value: model.ParseValue(string(value)), OfList: true})
}

// naming decides the namespaces of one export.
type naming struct {
	options model.Name
	// hasApp and hasEnv are true if some key has the option's name as its own.
	hasApp, hasEnv bool
	// sources are the prefixes that namespaces are filled from. Two prefixes never merge into one.
	sources map[model.Name]string
	// springPrefixes are the top folders that are laid out for Spring Cloud Consul.
	springPrefixes map[string]bool
}

func (n *naming) survey(paths []string) {
	for _, path := range paths {
		if found := springLayout.FindStringSubmatch(path); found != nil {
			n.springPrefixes[cmp.Or(found[1], found[2])] = true
		}
	}
	for _, path := range paths {
		if own, _, ok := n.split(path); ok && !strings.HasSuffix(path, "/") {
			n.hasApp = n.hasApp || (own.App != "" && own.App == n.options.App)
			n.hasEnv = n.hasEnv || (own.Env != "" && own.Env == n.options.Env)
		}
	}
}

func (n *naming) selects(own model.Name) bool {
	otherApp := n.hasApp && own.App != "" && own.App != n.options.App
	otherEnv := n.hasEnv && own.Env != "" && own.Env != n.options.Env
	return !otherApp && !otherEnv
}

// split returns the names that a path holds, and its key. The options make up for parts that it lacks.
func (n *naming) split(path string) (own model.Name, key string, ok bool) {
	parts := strings.SplitN(path, "/", 3)
	first := model.Canonical(parts[0])
	appGiven, envGiven := n.options.App != "", n.options.Env != ""
	switch {
	case len(parts) == 3 && n.isSprings(path):
		app, profile, _ := strings.Cut(parts[1], ",")
		return model.Name{App: model.Canonical(app), Env: cmp.Or(model.Canonical(profile), model.BaseEnv)}, parts[2], true
	case len(parts) == 3:
		return model.Name{App: first, Env: model.Canonical(parts[1])}, parts[2], true
	case len(parts) == 2 && envGiven && (!appGiven || first == n.options.App):
		return model.Name{App: first}, parts[1], true
	case len(parts) == 2 && appGiven && !envGiven && first != n.options.App:
		return model.Name{Env: first}, parts[1], true
	}
	return model.Name{}, path, appGiven && envGiven
}
