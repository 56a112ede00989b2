//go:build browser

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

const patience = 30 * time.Second

// A driver works one tab of a browser, with real mouse and keyboard events.
type driver interface {
	navigate(url string) error
	// evaluate awaits a promise.
	evaluate(expression string) (json.RawMessage, error)
	clickAt(x, y float64) error
	press(keys string) error
	insert(text string) error
	attach(path string) error
}

// page is a browser tab that shows one node's console.
type page struct {
	t         *testing.T
	driver    driver
	ctx       context.Context // Chromium's, for what only it can do
	url       string
	downloads string
	refusals  *sync.Map // the statuses that the test expects the API to answer with
}

// signIn starts Chromium and follows a sign-in link.
func signIn(t *testing.T, n *nodetest.Node, token string) *page {
	return launch(t, n).signIn(token)
}

func (p *page) signIn(token string) *page {
	p.open("#token=" + token)
	p.sees("Sign out")
	return p
}

// open goes to a screen as if its URL were typed.
func (p *page) open(fragment string) {
	p.t.Helper()
	if strings.HasPrefix(eval[string](p, "location.href"), p.url) {
		// The old screen must be gone before a test looks for words on the new one.
		eval[bool](p, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true});
			location.hash === %[1]s ? dispatchEvent(new Event("hashchange")) : location.hash = %[1]s })`, fragment)
	} else {
		require.NoError(p.t, p.driver.navigate(p.url+"/"+fragment))
	}
}

// script puts values into JavaScript as literals.
func script(format string, values ...any) string {
	literals := make([]any, len(values))
	for i, value := range values {
		literals[i], _ = json.Marshal(value)
	}
	return fmt.Sprintf(format, literals...)
}

func eval[T any](p *page, format string, values ...any) T {
	p.t.Helper()
	text, err := p.driver.evaluate(script(format, values...))
	require.NoError(p.t, err)
	var result T
	require.NoError(p.t, json.Unmarshal(text, &result))
	return result
}

// until waits for an expression to be true, through reloads too.
func (p *page) until(format string, values ...any) {
	p.t.Helper()
	expression := script(format, values...)
	holds := func() bool {
		value, _ := p.driver.evaluate("Boolean(" + expression + ")")
		return string(value) == "true"
	}
	if !wait.Within(patience, holds) {
		p.t.Fatalf("waited in vain for %s\nThe page says:\n%.3000s", expression, p.text("body"))
	}
}

func (p *page) text(selector string) string {
	return eval[string](p, `[...document.querySelectorAll(%s)].map(e => e.innerText).join("\n")`, selector)
}

// sees waits until the page shows each text. Any run of white space counts as one space.
func (p *page) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(`document.body.innerText.replace(/\s+/g, " ").includes(%s)`, text)
	}
}

func (p *page) stopsSeeing(text string) {
	p.t.Helper()
	p.until(`!document.body.innerText.includes(%s)`, text)
}

// reachable is what a person can work: the top dialog if there is one, or else the page.
const reachable = `([...document.querySelectorAll("dialog[open]")].at(-1) ?? document)`

// click clicks, with the mouse, the first control whose words or label are these.
func (p *page) click(words string) {
	p.t.Helper()
	p.clickIn("", words)
}

// clickIn looks only in the table row that holds a text.
func (p *page) clickIn(row, words string) {
	p.t.Helper()
	p.idle()
	p.clickNow(row, words)
}

// clickNow waits for the control to show, but not for a request that is under way.
func (p *page) clickNow(row, words string) {
	p.t.Helper()
	p.until(`(window.spot = [...`+reachable+`.querySelectorAll("a, button:enabled, summary, label.choice")]
		.filter(e => e.checkVisibility())
		.filter(e => (e.ariaLabel ?? e.innerText.split("\n")[0]) === %s && (e.closest("tr")?.innerText ?? "").includes(%s))
		.slice(0, 1).map(e => (e.scrollIntoView({block: "center"}), e.getBoundingClientRect()))[0])`, words, row)
	at := eval[[2]float64](p, `[spot.x + spot.width / 2, spot.y + spot.height / 2]`)
	require.NoError(p.t, p.driver.clickAt(at[0], at[1]))
}

// idle waits until nothing is loading.
func (p *page) idle() {
	p.t.Helper()
	p.until(`document.querySelector("main > *") && !document.querySelector(".loading, [aria-busy]")`)
}

// aim waits for a field that has a name or a label, and calls it target.
func (p *page) aim(name string) {
	p.t.Helper()
	p.until(`(window.target = `+reachable+`.querySelector(%s))`, fmt.Sprintf("[name=%[1]q], [aria-label=%[1]q]", name))
}

func (p *page) focus(name string) {
	p.t.Helper()
	p.aim(name)
	eval[bool](p, `target.focus(), target.select?.(), true`)
}

// fill replaces the text in a field.
func (p *page) fill(name, text string) {
	p.t.Helper()
	p.focus(name)
	p.press(kb.Backspace)
	require.NoError(p.t, p.driver.insert(text))
}

// choose sets a list or a date, whose pop-ups are outside the page.
func (p *page) choose(name, value string) {
	p.t.Helper()
	p.aim(name)
	assert.Equal(p.t, value, eval[string](p, `target.value = %s, target.dispatchEvent(new Event("change")), target.value`, value))
}

// holds waits until a field has a value, or a box is ticked ("true") or not.
func (p *page) holds(name, value string) {
	p.t.Helper()
	p.until(`[...`+reachable+`.querySelectorAll(%s)].some(e => String(e.type === "checkbox" ? e.checked : e.value) === %s)`,
		fmt.Sprintf("[name=%q]", name), value)
}

func (p *page) back() {
	p.t.Helper()
	eval[bool](p, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true}); history.back() })`)
}

func (p *page) press(keys string) {
	p.t.Helper()
	require.NoError(p.t, p.driver.press(keys))
}

// attach gives the import screen a file.
func (p *page) attach(name string, content []byte) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	require.NoError(p.t, os.WriteFile(path, content, 0o600))
	p.idle()
	require.NoError(p.t, p.driver.attach(path))
	p.sees(name)
}

// downloaded waits for a finished download whose name fits a pattern.
func (p *page) downloaded(pattern string) []byte {
	p.t.Helper()
	var names []string
	wait.Until(p.t, pattern+" is downloaded", func() bool {
		all, _ := filepath.Glob(filepath.Join(p.downloads, "*"))
		unfinished := slices.ContainsFunc(all, func(name string) bool { return slices.Contains([]string{".crdownload", ".part"}, filepath.Ext(name)) })
		names, _ = filepath.Glob(filepath.Join(p.downloads, pattern))
		if len(names) == 0 || unfinished {
			return false
		}
		info, err := os.Stat(names[0])
		return err == nil && info.Size() > 0
	})
	content, err := os.ReadFile(names[0])
	require.NoError(p.t, err)
	return content
}
