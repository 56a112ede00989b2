//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// pods starts instances that follow billing/prod, and returns a function that counts those with a pool size.
func pods(t *testing.T, n *nodetest.Node, count int) func(size string) int {
	var caches []*client.Cache
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for i := range count {
		cache := client.NewCache(n.Admin, client.CacheConfig{App: "billing", Env: "prod", Instance: fmt.Sprint("billing-", i)})
		running.Go(func() { cache.Poll(t.Context()) })
		caches = append(caches, cache)
	}
	awaitInstances(t, n, count)
	return func(size string) (with int) {
		for _, cache := range caches {
			if entry, _ := cache.Snapshot().Get("pool.size"); entry.Value == size {
				with++
			}
		}
		return with
	}
}

func TestARolloutIsStartedAdvancedAndAbortedOnAPhone(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
		having := pods(t, n, 4)
		p.expectRefusal(http.StatusBadRequest)
		p.open("#/import")
		p.attach("pool.csv", []byte("app,env,key,value\nbilling,prod,pool.size,45\n"))
		p.click(say("Preview changes", "预览变更"))
		p.click(say("In steps, or later…", "灰度或定时发布…"))
		start := func() { p.click(say("Start the rollout", "开始灰度发布")) }
		start()
		p.sees(say("Give instances, shares or a time.", "请填写实例、比例或时间。"))
		p.fill("instances", "billing-2")
		p.fill("rollout", "75%，50%")
		start()
		p.until(`document.querySelector("[name=rollout][aria-invalid]")`)
		p.fill("rollout", "50％")
		p.fill("bake", "1h")
		p.look("rollout-form")
		start()
		p.sees(say("1 of 4 are in this step, and 1 have picked it up", "billing-2"))
		p.click(say("Advance", "推进"))
		p.click(say("Advance", "推进"))
		wait.Until(t, "half have it", func() bool { return having("45") == 2 })
		rollout := eval[string](p, "location.hash")
		p.sees(say("Picked up by 2 of", "50%"))
		p.look("rollout")

		p.open("#/configs/billing/prod")
		p.until(`document.querySelector(%s)`, `[data-key="pool.size"] a[href="`+rollout+`"]`)
		p.look("namespace-waiting")
		p.do(chromedp.EmulateViewport(390, 700))
		p.open(rollout)
		p.until(`(r => r.bottom < 700 && r.width > 300 && r.height >= 44)(document.querySelector(".abort").getBoundingClientRect())`)
		p.click(say("Abort", "中止"))
		p.sees(say("Rollout aborted", "已中止"))
		wait.Until(t, "all are back", func() bool { return having("30") == 4 })
		p.look("aborted")
	})
}

func TestAnEditIsScheduledInTheBrowsersZone(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, n *nodetest.Node, p *page, say func(english, chinese string) string) {
		p.inZone("Asia/Shanghai")
		at := time.Now().Add(48 * time.Hour).Truncate(time.Minute)
		p.open("#/configs/billing/prod")
		p.clickIn("pool.size", say("Edit", "编辑"))
		p.fill("value", "45")
		p.click(say("Release in steps, or later", "灰度或定时发布"))
		p.choose("at", at.UTC().Add(8*time.Hour).Format("2006-01-02T15:04"))
		p.stopsSeeing(say("This goes live", "立即在"))
		p.look("schedule-form")
		p.click(say("Schedule it", "定时发布"))
		p.sees("UTC+08:00")
		p.look("scheduled")
		page, err := n.Admin.Imports(t.Context(), client.ImportQuery{Status: events.Scheduled})
		require.NoError(t, err)
		assert.WithinDuration(t, at, *page.Items[0].ScheduledAt, 0)
		p.click(say("Cancel the change", "取消变更"))
		p.click(say("Cancel the change", "取消变更"))
		p.sees(say("Nothing was published", "没有发布任何内容"))
	})
}
