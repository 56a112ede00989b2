//go:build browser

package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestEveryScreenFitsInBothLanguages(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"en", "zh"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			withShop, _ := shopReports(t)
			n := site(t, slowly, withShop, withProtectedApp)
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
			p.sees(say("The env is empty", "环境为空，请填写"), say("must be a whole number", "配置值必须是整数"))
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
			p.fill("value", "60")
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
			tourOfWiderScreens(t, n, p, say)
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

func withProtectedApp(s *settings.Settings) {
	s.Protect = policy.Protection{{App: "ledger", Env: "prod"}}
}

func tourOfWiderScreens(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
	follow(t, n, "billing-7c9f8d6b5-x2x4k", 1)
	n.Import("app,env,key,value\nbilling,base,pool.size,10\nbilling,base,region,cn-north\n", events.ImportOptions{})
	awaitInstances(t, n, 1)
	for name, link := range map[string]string{
		"layers": "#/configs/billing/prod/layers", "instances": "#/configs/billing/prod/instances", "restore": "#/restore", "audit": "#/audit",
	} {
		p.open(link)
		p.look(name)
	}
	p.open("#/search?q=db.")
	p.look("search")
	p.click(say("Replace…", "替换…"))
	p.look("replace")
	p.open("#/configs/billing/staging")
	p.click(say("Retire…", "下线…"))
	p.look("retire")

	author := n.As(reader)
	rows := "app,env,key,value\nledger,prod,batch.size,500\nledger,prod,close.cron,0 2 * * *\n"
	upload := client.Upload{Name: "ledger.csv", Content: strings.NewReader(rows), Options: events.ImportOptions{Reason: "Month-end close"}}
	nodetest.Settle(t, author)(author.Import(t.Context(), upload))
	p.open("#/approvals")
	p.look("approvals")
	p.click("ledger.csv")
	p.look("proposal")
	p.click(say("Approve", "批准"))
	p.look("approve")
}
