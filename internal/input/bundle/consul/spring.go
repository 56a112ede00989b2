package consul

import (
	"regexp"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

// Spring Cloud Consul reads config/APP/ and config/APP,PROFILE/. Each holds a key for each property, or one document under data.

const dataKey = "data"

var (
	// springLayout fits the keys that give the layout away. Its group is the prefix, which can be other than config.
	springLayout = regexp.MustCompile(`^(config)/[^/]+/data$|^([^/]+)/[^/,]+,[^/]+/`)
	// propertiesStart fits a document whose first line that is no comment is key=value.
	propertiesStart = regexp.MustCompile(`^(\s|[#!].*\n)*[^\s:=#]+[ \t]*=`)
)

func (n *naming) isSprings(path string) bool {
	prefix, _, _ := strings.Cut(path, "/")
	return n.springPrefixes[prefix]
}

// emitSprings yields the property, or the document's keys, that a Consul key stands for.
func emitSprings(origin model.Origin, name model.Name, path, key, value string, r *reading.Reading) error {
	if key != dataKey {
		key = strings.ReplaceAll(key, "/", ".")
		return r.Emit(&model.Change{Origin: origin, Name: name, Key: key, Value: model.ParseValue(value), OfList: true})
	}
	format := flat.YAML
	if propertiesStart.MatchString(value) {
		format = flat.Properties
	}
	documents, err := r.Parse(format, path, value)
	if err != nil {
		return err
	}
	for _, entry := range flat.Merge(documents) {
		if err := r.Emit(entry.Change(path, name)); err != nil {
			return err
		}
	}
	return nil
}
