package credential

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

var (
	// word is a word of a name, which separators, digits or camel case set off.
	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// certain fits the end of a name that is a credential's. A space stands between its words.
	certain = regexp.MustCompile(`(pass ?(word|wd|phrase)|pwd|secret|token|(api|private|secret|secret ?access) ?key)$`)
	// likely fits the end of a name that often is one.
	likely = regexp.MustCompile(`(\bpass|passwords|secrets|\bcredentials?|(api|access|auth) ?(keys|tokens))$`)
	// setting fits a value that is a flag, a small amount or a place.
	setting = regexp.MustCompile(`(?i)^(true|false|on|off|yes|no|-?\d{1,5}|\d{1,9}(ms|[smhd])|` +
		`(https?:/|classpath:|file:)?/.*|classpath:.*)$`)
)

// aspects are the words that make a name one of a setting about a credential, as in password.min-length.
var aspects = strings.Fields(`age algorithm alias arn audience auth cache chars class claim column complexity cookie cost count
	days dir directory disabled domain duration enable enabled encoder encoding encryption endpoint env expiration expire expired expires
	expiry field file filter format grant hash header hint history host hours id idle include interval issuer label leeway len length
	life lifetime limit live location max maximum message method millis min minimum minutes mode ms name param parameter path pattern
	period placeholder policy port prefix provider query rate ref regex region require required reset retries retry rotation rule rules
	scheme scope seconds size source storage store strategy strength style subject suffix template time timeout title ttl type uri url
	user username valid validity version`)

// maxQualifiers is how many words may follow the credential's in a name, as primary does in db.password.primary.
const maxQualifiers = 2

// InName reports whether an item's name says that it is a credential.
func InName(app, key, value string) bool {
	return named(key, value) || (key == model.DocumentKey && named(app, value))
}

// named reports whether a name is a credential's. Where the name leaves doubt, the value decides.
func named(name, value string) bool {
	if !mentionsCredential(name) {
		return false
	}
	words := word.FindAllString(name, -1)
	for after := range min(maxQualifiers+1, len(words)) {
		head := strings.ToLower(strings.Join(words[:len(words)-after], " "))
		switch isCertain := certain.MatchString(head); {
		case isCertain && after == 0:
			return true
		case isCertain, likely.MatchString(head):
			return !setting.MatchString(value)
		case slices.Contains(aspects, strings.ToLower(words[len(words)-after-1])):
			return false
		}
	}
	return false
}

// stems are the texts of which one is in any credential's name. A key is one only after one of keyKinds.
var (
	stems    = []string{"cred", "key", "pass", "pwd", "secret", "token"}
	keyKinds = regexp.MustCompile(`(?i)(api|access|auth|private)[^a-z]*$`)
	// stemAfter has each stem's place, counted from 1, under its first two letters.
	stemAfter = func() (table [256][256]uint8) {
		for at, stem := range stems {
			table[stem[0]][stem[1]] = uint8(at + 1)
		}
		return table
	}()
)

// mentionsCredential spares nearly all of a million keys and values the larger regular expressions.
func mentionsCredential(text string) bool {
	const lower = 0x20
	for at := range len(text) - 1 {
		place := stemAfter[text[at]|lower][text[at+1]|lower]
		if place == 0 {
			continue
		}
		stem := stems[place-1]
		isThere := strings.EqualFold(text[at:min(at+len(stem), len(text))], stem)
		if isThere && (stem != "key" || keyKinds.MatchString(text[max(at-12, 0):at])) {
			return true
		}
	}
	return false
}
