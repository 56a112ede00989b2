package exporter

import (
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
)

func auditLog() *report.Report {
	return &report.Report{
		Code: "AUDIT", Title: "Audit log", TitleZh: "审计日志",
		Description: "Who changed, revealed or exported what, and who was refused, newest first.",
		Grant:       auth.Audit, OrderBy: []string{"time:desc", "id:desc"},
		Fields: fields{
			{Name: "id", Type: "integer", Hidden: true},
			moment("time", "created_at", "time", "时间", false),
			{Name: "principal", TitleZh: "操作人", Sortable: true},
			{Name: "action", TitleZh: "操作", Sortable: true},
			{Name: "app", TitleZh: "应用名", Sortable: true},
			{Name: "env", TitleZh: "环境", Sortable: true},
			{Name: "key", Column: "k", TitleZh: "配置键"},
			{Name: "revision", Column: "rev", TitleZh: "版本", Type: "integer"},
			{Name: "ref", Title: "import or task", TitleZh: "导入或任务编号"},
			{Name: "detail", TitleZh: "详情"},
		},
		Evidence: []string{"app", "env"},
		Filters: append(lists("principal", "app", "env", "ref"), filters{
			{Name: "action", Type: events.FilterEnum, Values: words(model.AuditActions...)},
			{Name: "dateRange", Field: "time", Type: events.FilterDateRange},
		}...),
	}
}
