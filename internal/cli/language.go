package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/sluice/sluice/internal/catalog"
)

// localLanguage is that of the locale, such as zh_CN.UTF-8. SLUICE_LANG overrides the locale for this program alone.
func localLanguage() catalog.Language {
	locale := cmp.Or(os.Getenv("SLUICE_LANG"), os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	name, _, _ := strings.Cut(locale, ".")
	return catalog.Accepted(name)
}

// tell prints a line in the locale's language.
func (a *app) tell(code, text string, params ...any) {
	a.say("%s", a.language.Sayf(code, text, params...))
}
