package exporter

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/auditlog"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/reports"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/report"
)

type (
	fields  = []*report.Field
	filters = []*report.Filter
)

// builtIn returns the reports on Sluice's own tables.
func builtIn(s *store.Store, timeZone string) []*report.Report {
	items := configItems()
	all := []*report.Report{items, configChanges(), imports(), auditLog()}
	for i, query := range []func(store.Audience) *db.Statement{reports.Items, reports.Changes, reports.Imports, auditlog.Visible} {
		all[i].Source, all[i].TimeZone = report.Home, timeZone
		all[i].Grant = cmp.Or(all[i].Grant, auth.Read)
		all[i].Build = func(p *report.Plan) (string, []any) { return s.DB.Spell(query(audience(p))) }
	}
	items.Divide = func(ctx context.Context, snapshot *sql.Tx, p *report.Plan) ([]reports.Part, error) {
		return reports.ItemsParts(ctx, s, snapshot, audience(p))
	}
	return all
}

func audience(p *report.Plan) store.Audience {
	return store.Audience{
		Operator: p.Caller.Name, Readable: p.Caller.Patterns(p.Report.Grant), Apps: p.Values("app"), Envs: p.Values("env"),
	}
}

// evidence is a field that is never exported. It says whether a value is secret, or sealed.
func evidence(name, column, kind string) *report.Field {
	return &report.Field{Name: name, Column: column, Type: kind, Hidden: true}
}

func itemName() fields {
	return fields{
		{Name: "app", TitleZh: "应用名", Sortable: true},
		{Name: "env", TitleZh: "环境", Sortable: true},
		{Name: "key", Column: "item_key", TitleZh: "配置键", Sortable: true},
	}
}

func credits() fields {
	return fields{
		{Name: "author", TitleZh: "作者"}, {Name: "approvers", TitleZh: "审批人"}, {Name: "reason", TitleZh: "变更原因"},
		{Name: "emergency", TitleZh: "紧急发布原因"},
	}
}

func moment(name, column, title, titleZh string, optional bool) *report.Field {
	return &report.Field{Name: name, Column: column, Title: title, TitleZh: titleZh, Type: "datetime", Stored: "unixMillis",
		Sortable: true, Optional: optional}
}

func lists(names ...string) (all filters) {
	for _, name := range names {
		all = append(all, &report.Filter{Name: name, Type: events.FilterList})
	}
	return all
}

// namespaceAnd returns the filters on app and env, and lists for some other fields.
func namespaceAnd(others ...string) filters {
	both := lists("app", "env")
	for _, f := range both {
		f.Patterns = true
	}
	return append(both, lists(others...)...)
}

func timeRange(field string) *report.Filter {
	return &report.Filter{Name: "timeRange", Field: field, Title: "time", TitleZh: "时间段", Type: events.FilterTimeRange}
}

func kinds() *report.Filter {
	return &report.Filter{Name: "kind", Type: events.FilterEnum, Values: model.Words(model.Kinds...)}
}

// The titles of configItems' own fields are, in both languages, the columns of an import file.
func configItems() *report.Report {
	return &report.Report{
		Code: "CONFIG_ITEMS", Title: "Configuration items", TitleZh: "配置项",
		Description: "The published items. The file can be edited and imported again.",
		Secrets:     true, Importable: true, OrderBy: []string{"app", "env", "key"},
		Fields: append(itemName(), fields{
			{Name: "value", TitleZh: "配置值"},
			{Name: "description", TitleZh: "配置描述"},
			{Name: "hotReload", Column: "hot_reload", Title: "hot reload", TitleZh: "是否支持热更新", Type: "boolean"},
			{Name: "secret", TitleZh: "敏感", Type: "boolean"},
			{Name: "version", TitleZh: "版本", Type: "integer", Sortable: true},
			{Name: "operator", TitleZh: "操作人", Sortable: true, Optional: true},
			{Name: "importId", Column: "import_id", Title: "import", TitleZh: "导入编号", Optional: true},
			moment("changedAt", "created_at", "changed at", "变更时间", true),
			evidence("valueSealedIn", "value_sealed_in", "integer"),
		}...),
		Evidence: []string{"app", "env", "key", "secret", "valueSealedIn"},
		Filters: append(namespaceAnd(), filters{
			{Name: "key", Type: events.FilterEquals},
			{Name: "keyContains", Field: "key", Title: "key contains", TitleZh: "配置键包含", Type: events.FilterContains},
		}...),
	}
}

func configChanges() *report.Report {
	return &report.Report{
		Code: "CONFIG_CHANGES", Title: "Configuration changes", TitleZh: "配置变更记录",
		Description: "Every published change, with its old and new value, newest first.",
		Secrets:     true, OrderBy: []string{"changedAt:desc", "app", "env", "version:desc", "key"},
		Fields: slices.Concat(itemName(), fields{
			{Name: "version", TitleZh: "版本", Type: "integer", Sortable: true},
			{Name: "outcome", TitleZh: "变更类型"},
			{Name: "oldValue", Column: "old_value", Title: "old value", TitleZh: "旧值"},
			{Name: "newValue", Column: "new_value", Title: "new value", TitleZh: "新值"},
			{Name: "operator", TitleZh: "操作人", Sortable: true},
			{Name: "importId", Column: "import_id", Title: "import", TitleZh: "导入编号"},
			moment("changedAt", "created_at", "changed at", "变更时间", false),
			{Name: "kind", TitleZh: "类型", Optional: true},
			evidence("oldValueSealedIn", "old_value_sealed_in", "integer"),
			evidence("newValueSealedIn", "new_value_sealed_in", "integer"),
			evidence("oldSecret", "old_secret", "boolean"),
			evidence("secret", "new_secret", "boolean"),
			evidence("secretNow", "secret_now", "boolean"),
		}, credits(), fields{{Name: "secretChange", Column: "secret_change", Title: "secret change", TitleZh: "敏感值变更"}}),
		Evidence: []string{
			"app", "env", "key", "outcome", "oldValue", "newValue", "oldValueSealedIn", "newValueSealedIn",
			"oldSecret", "secret", "secretNow",
		},
		Filters: append(namespaceAnd("operator", "author", "importId"), filters{
			{Name: "key", Type: events.FilterEquals},
			{Name: "outcome", Type: events.FilterEnum, Values: []string{"added", "updated", "deleted"}},
			{Name: "dateRange", Field: "changedAt", Type: events.FilterDateRange},
			timeRange("changedAt"), kinds(),
		}...),
	}
}

const importsCode = "IMPORTS"

func imports() *report.Report {
	r := &report.Report{
		Code: importsCode, Title: "Imports", TitleZh: "导入记录",
		Description: "Every import, with its outcome, newest first.", OrderBy: []string{"seq:desc"}, Evidence: []string{"seq"},
		Fields: fields{
			{Name: "seq", Type: "integer", Hidden: true},
			{Name: "id", TitleZh: "导入编号"},
			{Name: "kind", TitleZh: "类型", Sortable: true},
			{Name: "status", TitleZh: "状态", Sortable: true},
			{Name: "operator", TitleZh: "操作人", Sortable: true},
			{Name: "fileName", Title: "file", TitleZh: "文件名"},
			moment("createdAt", "created_at", "created at", "创建时间", false),
			moment("finishedAt", "finished_at", "finished at", "完成时间", false),
		},
		Filters: append(lists("operator", "author"), filters{
			kinds(),
			{Name: "status", Type: events.FilterEnum, Values: model.Words(model.Statuses...)},
			{Name: "dateRange", Field: "createdAt", Type: events.FilterDateRange},
			timeRange("createdAt"),
		}...),
	}
	for _, count := range [][3]string{
		{"total", "total", "总行数"}, {"added", "added", "新增"}, {"updated", "updated", "更新"}, {"deleted", "deleted", "删除"},
		{"unchanged", "unchanged", "未变"}, {"skipped", "skipped", "跳过"}, {"notApplied", "not applied", "未应用"},
		{"failed", "failed", "失败"}, {"pruned", "pruned", "清理"},
	} {
		r.Fields = append(r.Fields, &report.Field{Name: count[0], Title: count[1], TitleZh: count[2], Type: "integer", Sortable: true})
	}
	r.Fields = append(r.Fields, &report.Field{Name: "errorMessage", Title: "error", TitleZh: "错误信息"})
	r.Fields = append(r.Fields, credits()...)
	return r
}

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
		Filters: append(namespaceAnd("principal", "ref"), filters{
			{Name: "key", Type: events.FilterEquals},
			{Name: "action", Type: events.FilterEnum, Values: model.Words(model.AuditActions...)},
			{Name: "dateRange", Field: "time", Type: events.FilterDateRange},
			timeRange("time"),
		}...),
	}
}
