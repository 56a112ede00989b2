//go:build browser

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/nodetest"
)

// launch starts Chromium with an empty profile.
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

func (p *page) newTab() *page {
	tab := *p
	ctx, closeTab := chromedp.NewContext(p.ctx)
	tab.ctx, tab.driver = ctx, chromium{ctx}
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

func (p *page) inZone(name string) {
	_, err := chromedp.Call(p.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: name})
	require.NoError(p.t, err)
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

// chromium drives one tab.
type chromium struct{ ctx context.Context }

func (c chromium) do(step chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, step)
}

func (c chromium) evaluate(expression string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[json.RawMessage](expression, chromedp.EvalAwaitPromise))
}

func (c chromium) navigate(url string) error  { return c.do(chromedp.Navigate(url)) }
func (c chromium) clickAt(x, y float64) error { return c.do(chromedp.MouseClickXY(x, y)) }
func (c chromium) press(keys string) error    { return c.do(chromedp.KeyEvent(keys)) }

func (c chromium) insert(text string) error {
	_, err := chromedp.Call(c.ctx, input.InsertText, input.InsertTextParams{Text: text})
	return err
}

func (c chromium) attach(path string) error {
	return c.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}
