package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func TestErrorsComeInTheLanguageAskedForUnderOneCode(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "a", "1")
	for _, c := range []struct{ token, route, body, code, english, chinese string }{
		{"", "GET /me", "", "bad_token", "the token is missing", "令牌缺失或有误"},
		{"reader", "GET /nowhere", "", "no_route", "has no route GET", "没有 GET"},
		{"reader", "GET /configs/shop/dev", "", "no_grant", "reader has no read grant on shop/dev", "reader 没有 shop/dev 的读取权限"},
		{"reader", "GET /configs?limit=0", "", "invalid_request", "expected number >= 1", "不符合接口的定义"},
		{"writer", "PUT /configs/shop/prod/items/a?reason=%00", "{}", "invalid_request", "no control characters", "不含控制字符"},
		{"writer", "POST /promotions", `{"app":"shop","from":"prod","to":"a:b"}`, "invalid_request", "may not hold /", "目标不能包含 /"},
		{"erp", "POST /reports/export", `{"reportCode":"X"}`, "invalid_request", `no report "X" (choose from`, `没有报表 "X"（可选：`},
	} {
		for language, want := range map[string]string{"": c.english, "de": c.english, "zh-CN,zh;q=0.9": c.chinese} {
			_, body := r.raw(c.token, c.route, c.body, "Accept-Language", language)
			var e events.Error
			require.NoError(t, json.Unmarshal([]byte(body), &e))
			assert.Contains(t, e.Error(), want, c.route)
			assert.Equal(t, c.code, e.MessageCode, c.route)
		}
	}
}

func TestAStoredImportIsReadInEitherLanguage(t *testing.T) {
	r := start(t)
	english := r.Import("app,env,key,value,colour\nshop,,a,1,\nshop,prod,b,2,\n", options{})
	chinese := must(r.Admin.WithLanguage("zh").GetImport(r.ctx, english.ID, 0))(t)
	assert.Equal(t, "1 of 2 rows failed, so nothing was published", english.ErrorMessage)
	assert.Equal(t, "2 行中有 1 行出错，未发布任何内容", chinese.ErrorMessage)
	assert.Equal(t, []string{`已忽略无法识别的列："colour"`}, chinese.Warnings)
	assert.Equal(t, "环境为空，请填写", chinese.Errors[0].Message)
	for _, imp := range []*events.Import{english, chinese} {
		assert.Equal(t, []any{"rows_failed", []string{"unknown_columns"}}, []any{imp.ErrorCode, imp.WarningCodes})
	}

	refused := r.Import("%PDF-1.7\n\x00\x01", options{})
	chinese = must(r.Admin.WithLanguage("zh").GetImport(r.ctx, refused.ID, 0))(t)
	assert.Equal(t, "文件是 PDF，无法导入；请把表格另存为 .xlsx 或 CSV", chinese.Errors[0].Message)
	assert.Contains(t, chinese.ErrorMessage, chinese.Errors[0].Message)
	assert.Empty(t, chinese.Errors[0].Params)
}

func TestAChineseFixItWorkbookIsCorrectedAndImported(t *testing.T) {
	r := start(t)
	imp := r.Import(header+"shop,,a,1\nshop,prod,b,2\n", options{})
	status, file := r.raw("admin-token-for-tests", "GET /imports/"+imp.ID+"/fixit", "", "Accept-Language", "zh")
	require.Equal(t, http.StatusOK, status)
	book := must(excelize.OpenReader(bytes.NewReader([]byte(file))))(t)
	defer book.Close()
	assert.Equal(t, [][]string{
		{"应用名", "环境", "配置键", "配置值", "来源 (sluice)", "原因 (sluice)"},
		{"shop", "", "a", "1", "第 2 行", "环境为空，请填写"},
		{"shop", "prod", "b", "2", "第 3 行", "未发布：该行没有问题，但它所在的导入没有发布"},
	}, must(book.GetRows("configs"))(t))

	require.NoError(t, book.SetCellStr("configs", "B2", "prod"))
	upload := client.Upload{Name: "fixit.xlsx", Content: must(book.WriteToBuffer())(t), Options: options{Prune: true}}
	assert.Equal(t, "fixit_prune", r.settle(r.Admin.Import(r.ctx, upload)).ErrorCode, "it is known as a fix-it workbook")
	upload = client.Upload{Name: "fixit.xlsx", Content: must(book.WriteToBuffer())(t)}
	assert.Empty(t, r.settle(r.Admin.Import(r.ctx, upload)).Warnings)
	assert.Equal(t, map[string]string{"a": "1", "b": "2"}, r.values("shop", "prod"))
}
