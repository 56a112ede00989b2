//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestAFileIsEditedWithLineNumbersAndALineDiff(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
		var lines []string
		for i := range 40 {
			lines = append(lines, fmt.Sprintf(`  <logger name="shop.part%d" level="INFO"/>`, i+2))
		}
		text := "<configuration>\n" + strings.Join(lines, "\n") + "\n</configuration>\n"
		importFile(t, n, "shop", "logback.xml", text)
		p.expectRefusal(http.StatusBadRequest)
		p.open("#/configs/shop/prod")
		p.click(say("Edit", "编辑"))
		p.fill("value", strings.Replace(text, `part30" level="INFO"`, `part30" level=WARN`, 1))
		p.click(say("Publish", "发布"))
		p.sees(say("not valid XML at line 30", "第 30 行"))
		assert.Equal(t, "30", strings.TrimSpace(p.text(".gutter mark")))
		p.look("file-fault")

		edited := strings.NewReplacer(`part3" level="INFO"`, `part3" level="DEBUG"`, `part30" level="INFO"`, `part30" level="WARN"`).Replace(text)
		p.fill("value", edited)
		diff := `30 − <logger name="shop.part30" level="INFO"/> 30 + <logger name="shop.part30" level="WARN"/>`
		p.sees(diff, say("22 lines are unchanged", "22 行未变"))
		p.click(say("Publish", "发布"))
		p.sees(say("logback.xml is published", "logback.xml 已发布"))
		assert.Equal(t, edited, stored(t, n, "shop", "prod")["logback.xml"])
		p.open("#/imports")
		p.click(say("Edit of logback.xml in shop/prod", "编辑 shop/prod 的 logback.xml"))
		p.sees(diff)
		p.look("file-diff")
	})
}

func TestAListIsEditedAsAList(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
		importFile(t, n, "shop", "a.yml", "users:\n- {name: ann, password: one}\n- {name: bo, password: two}\n- {name: cy, password: three}\n")
		p.open("#/configs/shop/prod")
		open := func() { p.clickIn("users[1].name", say("Edit the list", "编辑列表")) }
		open()
		p.click(say("Remove 1", "移除第 1 项"))
		p.press(kb.Escape)
		_, err := n.Admin.Set(t.Context(), "shop", "prod", "users[2].name", events.Edit{Value: "cyd"}, client.AnyVersion)
		require.NoError(t, err)
		open()
		p.click(say("Preview changes", "预览变更"))
		p.sees(say("Someone has changed this list since you began", "有人修改了这个列表"))
		p.click(say("Go back", "返回"))

		open()
		p.click(say("Remove 1", "移除第 1 项"))
		p.click(say("Move 2 up", "上移第 2 项"))
		p.click(say("Add an element", "添加元素"))
		p.fill(say("Element 3 name", "第 3 个元素 name"), "di")
		p.fill(say("Element 3 password", "第 3 个元素 password"), "four")
		p.press(kb.Escape)
		open()
		p.look("list")
		p.click(say("Preview changes", "预览变更"))
		p.sees("users[0].password •••••• ••••••")
		p.click(say("Apply 4 changes", "发布 4 项变更"))
		p.sees(say("changes are published", "已发布"))
		assert.Equal(t, map[string]string{
			"users[0].name": "cyd", "users[0].password": "three", "users[1].name": "bo", "users[1].password": "two",
			"users[2].name": "di", "users[2].password": "four",
		}, stored(t, n, "shop", "prod"))
	})
}

func TestSharedSetsAreChosenAndTheirValuesOverridden(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
		n.Import("app,env,key,value\napplication,base,region,cn-north\nkafka,base,linger,5\n", events.ImportOptions{})
		importFile(t, n, "kafka", "log.xml", "<a/>")
		p.open("#/configs/billing/prod")
		p.click(say("Shared sets", "共享配置集"))
		p.sees(say("billing names none", "billing 没有指定配置集"), "application/base")
		p.click(say("Change the sets", "修改配置集"))
		p.click(say("Add a set", "添加配置集"))
		p.fill(say("Set 2", "第 2 个配置集"), "kafka")
		p.look("sets-form")
		p.click(say("Publish", "发布"))
		p.sees("kafka/base kafka/prod")
		p.look("sets")
		assert.Equal(t, "application, kafka", stored(t, n, "billing", "base")["sluice.include"])

		p.open("#/configs/billing/prod/layers")
		p.clickIn("log.xml", say("Override here", "在此覆盖"))
		p.fill("value", "<b/>")
		p.click(say("Publish", "发布"))
		p.sees(say("Overridden, in kafka/prod", "kafka/prod 中"))
		assert.Equal(t, events.FormFile, item(t, n, "log.xml").Form)

		p.click(say("Another env…", "其他环境…"))
		p.fill("env", "QA")
		p.press(kb.Enter)
		p.sees("billing/qa")
		p.click(say("Keys", "配置项"))
		p.sees(say("billing/qa has no keys of its own", "billing/qa 还没有自己的键"))
		p.back()
		p.clickIn("region", say("Override here", "在此覆盖"))
		p.fill("value", "cn-south")
		p.look("override")
		p.click(say("Publish", "发布"))
		p.sees("region cn-south cn-north")
		p.look("layers")
		assert.Equal(t, "cn-north", stored(t, n, "application", "base")["region"])

		p.clickIn("linger", "kafka/base")
		p.sees(say("Show all keys", "显示所有键"))
		p.click(say("Edit", "编辑"))
		p.sees(say("1 other app includes kafka, and gets this too.", "另有 1 个应用引用了 kafka"))
		p.open("#/configs/application/base")
		p.sees("cn-north")
		p.click(say("Edit", "编辑"))
		p.sees(say("application/base is shared: a change here is for every app", "application/base 是共享配置"))
		p.look("shared-edit")
	})
}

func TestAccessAndTheAuditLogAreInWords(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
		p.open("#/configs/billing/staging")
		p.click(say("Access", "权限"))
		p.sees(say("A change needs no approval.", "变更无需审批。"), say("reader Read Propose Write Token", "reader 读取 提交审批 写入 令牌"))
		p.look("access")

		_, err := n.As(reader).Set(t.Context(), "billing", "prod", "a", events.Edit{Value: "1"}, client.AnyVersion)
		require.Error(t, err)
		set(t, n, "a", "1")
		p.open("#/audit")
		p.sees(say("reader has no write grant", "缺少授权：写入"), say("Uploaded file", "上传的文件"))
		assert.NotRegexp(t, `kind=|digest|setItem`, p.text("main"))
		p.look("audit")

		p.open("#/audit?app=bill*&env=prod&action=change&since=1h")
		p.click(say("Export the log", "导出日志"))
		p.choose("format", "csv")
		p.until(`document.querySelector("[name='filters.timeRange.start']").value`)
		p.click(say("Start the export", "开始导出"))
		p.sees(say("2 rows", "2 行"))

		p.open("#/exports/new?report=CONFIG_ITEMS")
		p.fill("filters.app", "checkout, biling")
		p.click(say("Start the export", "开始导出"))
		p.sees(say("Check the filters", "请检查筛选条件"), say("No row has app=biling", "没有任何行匹配 app=biling"))

		upload := client.Upload{Name: "a.yml", Content: strings.NewReader("a: b: c\n"), Options: events.ImportOptions{App: "a", Env: "dev"}}
		p.open("#/imports/" + nodetest.Settle(t, n.Admin)(n.Admin.Import(t.Context(), upload)).ID)
		p.sees(say("mapping values are not allowed", "此处不能有冒号"))
	})
}
