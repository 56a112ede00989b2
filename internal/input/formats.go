package input

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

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
