package flat

import (
	"regexp"
	"strings"
)

// maxDescription is in characters.
const maxDescription = 1024

// disabledSetting matches a setting that was commented out. It may hold an old password, and descriptions are
// not hidden. Prose such as "unit: seconds" has the same shape, so a colon counts only after a telling name.
var disabledSetting = regexp.MustCompile(`(?i)^(- )?(export )?["']?(` +
	`[\w.\[\]-]+["']?\s*=|` +
	`[\w\[\]-]*(\.\w|pass|pwd|secret|token|key|credential|url|uri|dsn)[\w.\[\]-]*["']?\s*:)`)

// describe makes a description of the comment lines above a key, which still have their marks.
func describe(lines []string) string {
	var kept []string
	for _, line := range lines {
		line = strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "#!"))
		isRule := strings.Trim(line, "-=*#_~ ") == ""
		if !isRule && !disabledSetting.MatchString(line) {
			kept = append(kept, line)
		}
	}
	description := strings.Join(kept, " ")
	count := 0
	for offset := range description {
		if count == maxDescription {
			return description[:offset]
		}
		count++
	}
	return description
}
