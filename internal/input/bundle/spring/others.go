package spring

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

// emitWhole yields the files that are kept whole. A file's key is its path below the folders that name its namespace.
func emitWhole(files []archive.File, names *naming, r *reading.Reading) error {
	for _, f := range files {
		app, profile, key := names.ofWhole(f.Path)
		layer := layerOf(app, profile, false, r.Options)
		if !r.Wants(layer) {
			r.List(reading.SkippedElsewhere, "%s (%s)", f.Path, layer)
			continue
		}
		text, err := r.Exact(f)
		if err != nil {
			return err
		}
		r.Map(f.Path, layer.String())
		if err := r.Emit(flat.WholeFile(f.Path, layer, key, text)); err != nil {
			return err
		}
	}
	return nil
}

// configEnding cuts a name such as billing.yml.bak, and wholeEnding one such as logback.xml.bak.
var (
	configEnding = regexp.MustCompile(`\.(ya?ml|properties).*$|\.\w+$| \(.*$`)
	wholeEnding  = regexp.MustCompile(`\.(xml|json|conf|ini|toml)\b`)
)

// protect keeps the namespaces that skipped files may be for from being pruned. Such a file may be a link, or renamed, or empty.
func protect(skipped []string, names *naming, r *reading.Reading) {
	for _, file := range skipped {
		place, name := path.Split(model.Canonical(file))
		// A manual is no configuration, and what is hidden is an editor's or a tool's, unless it is named like a config file.
		if path.Ext(name) == ".md" || (strings.HasPrefix(name, ".") && !slices.Contains(endings, path.Ext(name))) {
			continue
		}
		app, profile := names.of(&File{Stem: configEnding.ReplaceAllString(strings.TrimPrefix(name, "."), ""), Place: place})
		isWhole := wholeEnding.MatchString(name)
		if isWhole {
			app, profile, _ = names.ofWhole(file)
		}
		layer := layerOf(app, profile, false, r.Options)
		if profile == "" && !isWhole { // it may have documents for any profile
			layer.Env = ""
		}
		r.Protected[layer] = true
	}
}
