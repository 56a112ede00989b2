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

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/nodetest"
)

const patience = 30 * time.Second

// page is a browser tab that shows one node's console.
type page struct {
	t         *testing.T
	ctx       context.Context
	url       string
	downloads string
	refusals  *sync.Map // the statuses that the test expects the API to answer with
}

// launch starts a browser with an empty profile.
func launch(t *testing.T, n *nodetest.Node) *page {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("accept-lang", "en-US"))
	if path := os.Getenv("CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	p := &page{t: t, url: n.URL, downloads: t.TempDir(), refusals: &sync.Map{}}
	var stop context.CancelFunc
	p.ctx, stop = chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	p = p.newTab()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: p.downloads})
	require.NoError(t, err)
	return p
}

// signIn starts a browser and follows a sign-in link.
func signIn(t *testing.T, n *nodetest.Node, token string) *page {
	p := launch(t, n)
	p.open("#token=" + token)
	p.sees("Sign out")
	return p
}

func (p *page) newTab() *page {
	tab := *p
	ctx, closeTab := chromedp.NewContext(p.ctx)
	tab.ctx = ctx
	messages, ended := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(ended)
		for m, err := range messages {
			if err == nil && m.Type != chromedp.ConsoleDebug && !p.expected(m) {
				p.t.Errorf("the browser's console has %s (%s:%d)", m, m.URL, m.Line+1)
			}
		}
	}()
	p.t.Cleanup(func() { closeTab(); <-ended })
	require.NoError(p.t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)), "install chromium, or set CHROMIUM to its path")
	return &tab
}

// expectRefusal excuses the line that Chromium logs for an API answer with this status.
func (p *page) expectRefusal(status int) { p.refusals.Store(status, true) }

func (p *page) expected(m chromedp.ConsoleMessage) bool {
	var status int
	_, _ = fmt.Sscanf(m.Text, "Failed to load resource: the server responded with a status of %d", &status)
	_, excused := p.refusals.Load(status)
	return excused && strings.Contains(m.URL, "/api/v1/")
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p.t, chromedp.Do(ctx, steps...))
}

// open goes to a screen as if its URL were typed.
func (p *page) open(fragment string) {
	p.t.Helper()
	if strings.HasPrefix(eval[string](p, "location.href"), p.url) {
		// The old screen must be gone before a test looks for words on the new one.
		eval[bool](p, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true});
			location.hash === %[1]s ? dispatchEvent(new Event("hashchange")) : location.hash = %[1]s })`, fragment)
	} else {
		p.do(chromedp.Navigate(p.url + "/" + fragment))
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
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](script(format, values...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return result
}

// until waits for an expression to be true, through reloads too.
func (p *page) until(format string, values ...any) {
	p.t.Helper()
	expression := script(format, values...)
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if ok, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); ok {
			return
		}
	}
	p.t.Fatalf("waited in vain for %s\nThe page says:\n%.3000s", expression, p.text("body"))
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
	p.until(`(window.spot = [...`+reachable+`.querySelectorAll("a, button:enabled, summary, label.choice")]
		.filter(e => (e.ariaLabel ?? e.innerText.split("\n")[0]) === %s && (e.closest("tr")?.innerText ?? "").includes(%s))
		.slice(0, 1).map(e => (e.scrollIntoView({block: "center"}), e.getBoundingClientRect()))[0])`, words, row)
	at := eval[[2]float64](p, `[spot.x + spot.width / 2, spot.y + spot.height / 2]`)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// idle waits until nothing is loading.
func (p *page) idle() {
	p.t.Helper()
	p.until(`document.querySelector("main > *") && !document.querySelector(".loading, [aria-busy]")`)
}

func (p *page) focus(name string) {
	p.t.Helper()
	p.until(`(window.target = `+reachable+`.querySelector(%s))`, fmt.Sprintf("[name=%q]", name))
	eval[bool](p, `target.focus(), target.select?.(), true`)
}

// fill replaces the text in a field.
func (p *page) fill(name, text string) {
	p.t.Helper()
	p.focus(name)
	p.press(kb.Backspace)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(p.t, err)
}

// choose sets a list or a date, whose pop-ups are outside the page.
func (p *page) choose(name, value string) {
	p.t.Helper()
	p.focus(name)
	assert.Equal(p.t, value, eval[string](p, `target.value = %s, target.dispatchEvent(new Event("change")), target.value`, value))
}

func (p *page) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// attach gives the import screen a file.
func (p *page) attach(name string, content []byte) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	require.NoError(p.t, os.WriteFile(path, content, 0o600))
	p.idle()
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
	p.sees(name)
}

// downloaded waits for a finished download whose name fits a pattern.
func (p *page) downloaded(pattern string) []byte {
	p.t.Helper()
	var names []string
	require.Eventually(p.t, func() bool {
		unfinished, _ := filepath.Glob(filepath.Join(p.downloads, "*.crdownload"))
		names, _ = filepath.Glob(filepath.Join(p.downloads, pattern))
		if len(names) == 0 || len(unfinished) > 0 {
			return false
		}
		info, err := os.Stat(names[0])
		return err == nil && info.Size() > 0
	}, patience, 20*time.Millisecond, "no download fits %s", pattern)
	content, err := os.ReadFile(names[0])
	require.NoError(p.t, err)
	return content
}
