//go:build browser

package browser

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var shots = flag.String("shots", "", "save a screenshot of each screen in this folder")

// misfits lists what sticks out of the window or of its cell, and the controls that have no name.
const misfits = `[
	...[...document.querySelectorAll("html, #page, #bar, .card, .list, td, dialog")].filter(e => e.scrollWidth > e.clientWidth + 1),
	...[...document.querySelectorAll("a, button, input, select, textarea")].filter(e =>
		!(e.ariaLabel || e.labels?.length || e.matches("a, button") && e.textContent)),
].map(e => e.outerHTML.slice(0, 200))`

// look checks the layout of what is on the screen at the widths of a phone, a tablet and a desktop.
func (p *page) look(name string) {
	p.t.Helper()
	p.idle()
	for _, width := range []int64{390, 768, 1280} {
		p.do(chromedp.EmulateViewport(width, 800))
		assert.Empty(p.t, eval[[]string](p, misfits), "%s at %d pixels", name, width)
		if *shots == "" || width == 768 {
			continue
		}
		height := eval[int64](p, `document.querySelector("dialog") ? 800 : Math.min(Math.max(document.getElementById("page").scrollHeight, 800), 1600)`)
		p.do(chromedp.EmulateViewport(width, height))
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		file := fmt.Sprintf("%s-%s-%d.png", name, eval[string](p, "document.documentElement.lang")[:2], width)
		require.NoError(p.t, os.WriteFile(filepath.Join(*shots, file), image, 0o600))
	}
}
