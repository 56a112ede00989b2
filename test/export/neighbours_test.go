package export

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestOnePrincipalsTasksLeaveRoomForAnothers(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		src := newSource(t, e)
		r := start(t, e, src)
		east := r.As("east")
		src.stall(t)
		var backlog []string
		for range 12 {
			backlog = append(backlog, begin(t, east, orders))
		}
		wait.Until(t, "they fill the workers", func() bool { return taskOf(t, east, backlog[3]).Status == events.Running })
		settle(t, r.Admin, begin(t, r.Admin, events.ExportRequest{ReportCode: "IMPORTS", Format: events.FormatCSV}), events.Success)
		assert.Equal(t, events.Pending, taskOf(t, east, backlog[4]).Status)
	})
}
