package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) printJSON(v any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// show prints v if --json is set, and otherwise calls text.
func (a *app) show(v any, text func()) error {
	if a.json {
		return a.printJSON(v)
	}
	text()
	return nil
}

// say prints a line. Control characters are escaped, so that text from users cannot send commands to the terminal.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.out, printable(fmt.Sprintf(format, args...), "\n"))
}

// printable spells out control characters, except those in keep.
func printable(s, keep string) string {
	var out strings.Builder
	for _, r := range s {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// table prints rows in columns, allowing for the width of Chinese text.
func (a *app) table(indent string, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i], "")
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if len(row) > 1 { // one cell is a line of its own
				widths[i] = min(max(widths[i], uniseg.StringWidth(row[i])), 60)
			}
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			line += cell + strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(cell), 0)+2)
		}
		fmt.Fprintln(a.out, strings.TrimRight(line, " "))
	}
}

var emptyForms = map[events.Form]string{events.FormNull: "null", events.FormEmptyList: "[]", events.FormEmptyMap: "{}"}

// valueShown is how many characters of a value a table shows.
const valueShown = 200

// valueText is an item's value for a table. Quotes show an empty one, or spaces at its ends.
func valueText(item *events.Item) string {
	switch {
	case item.Deleted:
		return "(deleted)"
	case item.Value == nil:
		return events.Mask
	case emptyForms[item.Form] != "":
		return emptyForms[item.Form]
	}
	v := *item.Value
	if cut := model.Cut(v, valueShown); cut != v {
		return fmt.Sprintf("%s… (%d bytes)", cut, len(v))
	}
	if v == "" || strings.TrimSpace(v) != v {
		return `"` + v + `"`
	}
	return v
}

func timeText(t time.Time) string { return t.Local().Format(time.DateTime) }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./:@=+-]+$`)

// commandLine spells a command so that it can be pasted into the shell that ran this one.
func commandLine(words ...string) string {
	line := "sluice"
	if strings.Contains(os.Args[0], "go-build") {
		line = "go run ./cmd/sluice"
	}
	for _, word := range words {
		line += " " + shellWord(word)
	}
	return line
}

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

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

// progress draws a bar on a terminal. update is nil anywhere else. clear removes the bar.
func (a *app) progress() (update func(label string, percent int), clear func()) {
	if !isTerminal(a.err) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(100, progressbar.OptionSetWriter(a.err), progressbar.OptionSetWidth(30),
		progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(100*time.Millisecond))
	update = func(label string, percent int) {
		bar.Describe(label)
		_ = bar.Set(min(percent, 99)) // a bar that cannot be drawn stops nothing
	}
	return update, func() { _ = bar.Clear() }
}
