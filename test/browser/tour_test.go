//go:build browser

package browser

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
)

var shots = flag.String("shots", "", "save a screenshot of each screen in this folder")

// misfits lists what sticks out of the window or of its cell, and the controls that have no name.
const misfits = `[
	...[document.documentElement, ...document.querySelectorAll(".card, .list, td, dialog")].filter(e => e.scrollWidth > e.clientWidth + 1),
	...[...document.querySelectorAll("a, button, input, select, textarea")].filter(e =>
		!(e.ariaLabel || e.labels?.length || e.matches("a, button") && e.textContent)),
].map(e => e.outerHTML.slice(0, 200))`

// look checks the layout of what is on the screen at both widths.
func (p *page) look(name string) {
	p.t.Helper()
	p.idle()
	for _, width := range []int64{768, 1280} {
		p.do(chromedp.EmulateViewport(width, 800))
		assert.Empty(p.t, eval[[]string](p, misfits), "%s at %d pixels", name, width)
		if *shots == "" {
			continue
		}
		height := eval[int64](p, `document.querySelector("dialog") ? 800 : Math.min(document.documentElement.scrollHeight, 1600)`)
		p.do(chromedp.EmulateViewport(width, height))
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		file := fmt.Sprintf("%s-%s-%d.png", name, eval[string](p, "document.documentElement.lang")[:2], width)
		require.NoError(p.t, os.WriteFile(filepath.Join(*shots, file), image, 0o600))
	}
}

func TestEveryScreenFitsInBothLanguages(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"en", "zh"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			withShop, _ := shopReports(t)
			n := site(t, slowly, withShop)
			p := launch(t, n)
			say := func(english, chinese string) string { return map[string]string{"en": english, "zh": chinese}[language] }
			p.expectRefusal(http.StatusBadRequest)
			p.expectRefusal(http.StatusNotFound)
			p.expectRefusal(http.StatusPreconditionFailed)
			if p.open(""); language == "zh" {
				p.click("中文")
				p.sees("登录")
			}
			p.look("sign-in")
			p.fill("token", admin)
			p.press(kb.Enter)
			p.click(say("More options", "更多选项"))
			p.look("upload")

			p.attach("october-release.csv", []byte(release))
			p.click(say("Preview changes", "预览变更"))
			p.sees(say("The env is empty", "环境为空，请填写"), say("must be a whole number", "配置值的类型必须是：整数"))
			p.look("preview")
			p.click(say("Apply only the valid rows", "仅发布有效的行"))
			p.look("confirm")
			p.click(say("Publish", "发布"))
			p.sees(say("Partly published", "部分发布"))
			p.look("published")

			p.open("#/imports/" + n.Import("app,key,key\na,b,c\n", events.ImportOptions{}).ID)
			p.look("refused")
			p.open("#/imports/unknown")
			p.sees(say("There is no import", "不存在"))
			p.look("error")
			p.open("#/configs")
			p.look("namespaces")
			p.open("#/configs/billing/prod")
			p.look("namespace")
			p.clickIn("pool.size", say("Edit", "编辑"))
			set(t, n, "pool.size", "48")
			p.click(say("Publish", "发布"))
			p.sees(say("Not saved", "未保存"))
			p.look("conflict")
			p.open("#/configs/billing/prod?revision=1")
			p.look("revision")
			p.open("#/configs/billing/prod/history?key=pool.size")
			p.look("history")
			p.open("#/configs/billing/staging/compare")
			p.look("compare")
			p.click(say("Promote staging to prod", "将 staging 同步到 prod"))
			p.look("promote")
			p.open("#/exports")
			p.look("empty")
			p.open("#/exports/new?report=ORDERS")
			p.fill("filters.customerId", "1, two")
			p.fill("maxRows", "2000000")
			p.click(say("Start the export", "开始导出"))
			p.sees(say("Must be a whole number from 1", "必须是 1 到"), say("is not a whole number", "不是整数"))
			p.look("export-form")
			p.fill("filters.customerId", "")
			p.fill("maxRows", "10")
			p.click(say("Start the export", "开始导出"))
			p.sees(say("Cut at the row limit", "已按行数上限截断"))
			p.look("exports")

			running := hold(t, n)
			p.open("#/imports/" + running.ID)
			p.look("running")
			p.open("#/imports")
			p.look("imports")
			_, err := n.Admin.Cancel(t.Context(), running.ID)
			require.NoError(t, err)
			p.sees(say("large.csv: Cancelled", "large.csv：已取消"))
			p.look("notice")
		})
	}
}
