package flat

import (
	"math"
	"regexp"
	"strings"

	"github.com/sluice/sluice/internal/secret/credential"
)

// maxDescription is in characters.
const maxDescription = 1024

// What has been commented out may hold an old password, and descriptions are not hidden. So only prose is kept.
var (
	// disabledSetting fits an assignment, or a colon after a name that is a setting's or a credential's.
	disabledSetting = regexp.MustCompile(`(?i)^(- )?(export )?["']?([\w.\[\]-]+["']?\s*=|` +
		`[\w\[\]-]*(\.\w|pass|pwd|secret|token|key|credential|auth\b|url|uri|dsn)[\w.\[\]-]*["']?\s*:|[a-z]\w*(\.[\w-]+)+\s+\S+$)`)
	// shortSetting fits a name with one word or nothing after it, or an element of a list.
	shortSetting = regexp.MustCompile(`^((- +)?["']?[A-Za-z][\w-]*["']?\s*:(\s*[!-~]*|\s*".*"|\s*'.*')|- +[!-~]+)$`)
	// remark fits the prose that has the same shape, such as "unit: seconds".
	remark = regexp.MustCompile(`(?i)^(units?|range|format|type|note|todo|see|since|min|max|options|values|owner|https?):`)
	// toldPassword fits a password in prose, and encoded fits a line of a key or a certificate.
	toldPassword = regexp.MustCompile(`(密码|口令|密钥|秘钥|令牌)\s*[:：=是为]\s*[!-~]{4,}`)
	encoded      = regexp.MustCompile(`^-----(BEGIN|END) |^[A-Za-z0-9+/]{40,}={0,2}$`)
	// valueBelow ends a setting whose value is on the next line.
	valueBelow = regexp.MustCompile(`([:=\\]|: +[|>][-+\d]*)$`)
)

// prose returns the comment lines that are not settings, without their marks.
func prose(lines []string) (kept []string) {
	inBlock, continued, settingIndent := false, false, math.MaxInt
	for _, marked := range lines {
		text := strings.TrimLeft(strings.TrimSpace(marked), "#!")
		line := strings.TrimSpace(text)
		indent := strings.Index(text, line)
		inBlock = inBlock || strings.Contains(line, "-----BEGIN ")
		switch {
		case strings.Trim(line, "-=*#_~ ") == "":
		case inBlock, continued, indent > settingIndent:
			inBlock, continued = inBlock && !strings.Contains(line, "-----END "), strings.HasSuffix(line, `\`)
		case isSetting(line):
			settingIndent, continued = indent, valueBelow.MatchString(line)
		default:
			kept, settingIndent = append(kept, line), math.MaxInt
		}
	}
	return kept
}

func isSetting(line string) bool {
	return disabledSetting.MatchString(line) || (shortSetting.MatchString(line) && !remark.MatchString(line)) ||
		encoded.MatchString(line) || toldPassword.MatchString(line) || credential.InText(line)
}

// describe makes a description of the comment lines above a key, which still have their marks.
func describe(lines []string) string {
	description := strings.Join(prose(lines), " ")
	count := 0
	for offset := range description {
		if count == maxDescription {
			return description[:offset]
		}
		count++
	}
	return description
}
