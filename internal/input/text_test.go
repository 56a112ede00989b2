package input

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/sluice/sluice/internal/input/sheet"
	textfile "github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/model"
)

const head = "app,env,key,value\n"

func TestTextRows(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		want    []string
		warning string
	}{
		"no final line end":  {text: head + "a,p,k,v", want: []string{"2 k=v"}},
		"CRLF":               {text: "app,env,key,value\r\na,p,k,v\r\n", want: []string{"2 k=v"}},
		"lone CR":            {text: "app,env,key,value\ra,p,k,v\ra,p,l,w\r", want: []string{"2 k=v", "3 l=w"}},
		"semicolons":         {text: "app;env;key;value\na;p;k;1,2,3,4,5\n", want: []string{"2 k=1,2,3,4,5"}},
		"tabs":               {text: "app\tenv\tkey\tvalue\na\tp\tk\tx;y,z\n", want: []string{"2 k=x;y,z"}},
		"sep line":           {text: "\uFEFFsep=|\r\napp|env|key|value\na|p|k|v\n", want: []string{"2 k=v"}},
		"quoted header":      {text: "\uFEFF\"app\",\"env\",\"key\",\"value\"\na,p,k,\"\"\n", want: []string{"2 k="}},
		"title, empty rows":  {text: "Release 7, draft\n\n" + head + ",,,\n\n , ,,\na,p,k,v\n", want: []string{"7 k=v"}},
		"header spellings":   {text: " *Application ,ＥＮＶ,Config_Key*,config-\u200bVALUE\u00a0\na,p,k,v\n", want: []string{"2 k=v"}},
		"Chinese, reordered": {text: "配置值,配置鍵,环境,应用名\nv,k,p,a\n", want: []string{"2 k=v"}},
		"untrimmed":          {text: head + "a,p, k , v \n", want: []string{"2  k = v "}},
		"lines in a cell":    {text: head + "a,p,k,\"x\r\n\"\"y\"\"\n\"\na,p,l,w\n", want: []string{"2 k=x\r\n\"y\"\n", "3 l=w"}},
		"bare quote":         {text: head + "a,p,k,5\" disk\na,p,l,7\"\n", want: []string{"2 k=5\" disk", "3 l=7\""}},
		"apostrophes stay":   {text: head + "a,p,k,'=1\na,p,l,#FIX x\n", want: []string{"2 k='=1", "3 l=#FIX x"}},
		"optional cut off":   {text: "app,env,key,value,description\na,p,k,v\n", want: []string{"2 k=v"}},
		"a key named key":    {text: head + "a,p,key,value\n", want: []string{"2 key=value"}},

		"unknown column":            {"no,app,env,key,value\n1,a,p,k,v\n2,,,,\n", []string{"2 k=v"}, `unknown columns are ignored: "no"`},
		"space after commas":        {"app, env, key, value\na, p, k, 30\n", []string{"2  k= 30"}, "values start with a space"},
		"line in an ignored column": {"no,app,env,key,value\n1;a;p;k;v\n", []string{"2 = !value:short_row"}, "unknown columns"},
		"unnamed column":            {",app,env,key,value\n1,a,p,k,v\n", []string{"2 k=v"}, "column A has text but no header"},
		"header repeated":           {head + "a,p,k,v\n\uFEFF" + head + "a,p,l,w\n", []string{"2 k=v", "4 l=w"}, "repeat the header are skipped: 3"},
		"header sorted down":        {"a,p,k,v\n" + head + "b,p,l,w\n", []string{"3 l=w"}, "above the header in row 2 are not imported: 1"},

		"extra cells":        {text: head + "a,p,k,x,y,z\n", want: []string{"2 k=x,y,z !value:extra_cells"}},
		"empty extra cell":   {text: head + "a,p,k,x,\n", want: []string{"2 k=x, !value:extra_cells"}},
		"extra cells inside": {text: "app,env,value,key\na,p,x,y,k\n", want: []string{"2 k=x,y !value:extra_cells"}},
		"padded header":      {text: "app,env,key,value,\na,p,k,x,y\na,p,l,w,\n", want: []string{"2 k=x,y !value:extra_cells", "3 l=w"}},
		"short row":          {text: head + "a,p,k\n", want: []string{"2 k= !value:short_row"}},
		"stray quote":        {text: head + "a,p,k,\"x\" y\na,p,l,w\n", want: []string{`2 k="x" y !value:stray_quote`, "3 l=w"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, c.text, sheet.Options{})
			assert.Equal(t, c.want, got.lines(t))
			got.warns(t, c.warning)
		})
	}
}

// warns checks that the only warning holds the text, or that there is none if it is empty.
func (r result) warns(t *testing.T, text string) {
	t.Helper()
	if text == "" {
		assert.Empty(t, r.warnings)
	} else if assert.Len(t, r.warnings, 1) {
		assert.Contains(t, r.warnings[0], text)
	}
}

func TestEveryColumnByEachName(t *testing.T) {
	for _, header := range []string{
		"app,env,key,value,description,hotReload,secret,action,depends on,version",
		"应用,环境,配置键,配置值,配置描述,是否支持热更新,敏感,操作,依赖,版本",
		"应用名,Environment,config key,config value,描述,热更新,SECRET,Action,DEPENDS_ON,Version",
	} {
		got := read(t, header+"\n0,1,2,3,4,5,6,7,8,9\n", sheet.Options{})
		assert.Equal(t, [][model.NumFields]string{{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}}, got.clean(t))
		assert.NotContains(t, got.rows[0].Has, false)
	}
}

func TestAppAndEnvMayComeFromTheCaller(t *testing.T) {
	got := read(t, "key,value\nk,v\n", sheet.Options{HasApp: true, HasEnv: true})
	assert.Equal(t, []string{"2 k=v"}, got.lines(t))
	assert.Equal(t, [model.NumFields]bool{model.FieldKey: true, model.FieldValue: true}, got.rows[0].Has)
}

func TestRefusedFiles(t *testing.T) {
	ole := func(content string) string {
		return "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + strings.Repeat("\x00", 504) + content
	}
	const biffStart = "\x09\x08\x10\x00\x00\x06\x05\x00"
	ods := map[string]string{"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "settings.xml": ""}
	for name, c := range map[string]struct{ content, codes, says string }{
		"empty":                  {" \n\n", "empty_file", "empty"},
		"header only":            {head + ",,,\n", "no_rows", "no rows"},
		"no header":              {"a,p,k,hunter2\n", "no_header", "app, env, key and value"},
		"missing columns":        {"Title\nkey;note\nk;hunter2\n", "missing_column missing_column missing_column", "row 2: the env column is missing"},
		"column twice":           {"app,env,key,value,配置值\na,p,k,v,w\n", "duplicate_column", "more than one value"},
		"second header":          {head + "a,p,k,v\napp,env,value,key\na,p,hunter2,k\n", "second_header", "row 3"},
		"unclosed quote":         {head + "a,p,k,\"hunter2\na,p,l,w\n", "unclosed_quote", "row 2"},
		"closed by a later cell": {head + "a,p,k,\"hunter2\na,p,l,\"w\"\n", "unclosed_quote", "row 2"},
		"enormous row":           {head + "a,p,k," + strings.Repeat("x", sheet.MaxRowBytes), "row_too_large", "2 MiB"},
		"UTF-16, no mark":        {encode(t, "utf-16le", head), "unsupported_format", "--encoding utf-16le"},
		"xls":                    {ole(biffStart), "unsupported_format", "old Excel workbook"},
		"encrypted":              {ole("EncryptedPackage"), "password_protected", "remove the password"},
		"PDF":                    {"%PDF-1.7", "unsupported_format", "PDF"},
		"web page as .xls":       {"<html><table>", "unsupported_format", "HTML"},
		"JSON":                   {`[{"app": "a", "value": "hunter2"}]`, "unsupported_format", "JSON"},
		"ods":                    {zipOf(t, ods), "unsupported_format", ".ods"},
		"xlsb":                   {zipOf(t, map[string]string{"xl/workbook.bin": ""}), "unsupported_format", ".xlsb"},
		"zipped CSV":             {zipOf(t, map[string]string{"a.csv": head}), "unsupported_format", "unpack"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, c.content, sheet.Options{})
			assert.Equal(t, strings.Fields(c.codes), got.refusal(t))
			assert.ErrorContains(t, got.err, c.says)
			assert.NotContains(t, got.err.Error(), "hunter2")
		})
	}
}

func encode(t testing.TB, name, text string) string {
	t.Helper()
	enc, err := htmlindex.Get(name)
	require.NoError(t, err)
	encoded, err := enc.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestEncodings(t *testing.T) {
	const text = head + "a,p,k,中文表\n"
	for name, c := range map[string]struct {
		content string
		opts    sheet.Options
		warning string
	}{
		"UTF-16LE mark":        {encode(t, "utf-16le", "\uFEFF"+text), sheet.Options{}, ""},
		"UTF-16BE mark wins":   {encode(t, "utf-16be", "\uFEFF"+text), sheet.Options{Encoding: "gbk"}, ""},
		"UTF-8 mark wins":      {"\uFEFF" + text, sheet.Options{Encoding: "gbk"}, ""},
		"named":                {encode(t, "shift_jis", text), sheet.Options{Encoding: "Shift_JIS"}, ""},
		"named over default":   {encode(t, "big5", text), sheet.Options{Encoding: "big5", DefaultEncoding: "gbk"}, ""},
		"default":              {encode(t, "gbk", text), sheet.Options{DefaultEncoding: "gbk"}, "default encoding, gbk"},
		"default spares UTF-8": {text, sheet.Options{DefaultEncoding: "windows-1252"}, "valid UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, c.content, c.opts)
			assert.Equal(t, []string{"2 k=中文表"}, got.lines(t))
			got.warns(t, c.warning)
		})
	}
	read(t, text, sheet.Options{Encoding: "windows-1252"}).warns(t, "also valid UTF-8")

	got := read(t, encode(t, "gbk", text), sheet.Options{})
	assert.Equal(t, []string{"bad_encoding"}, got.refusal(t))
	assert.ErrorContains(t, got.err, "row 2: the file is not UTF-8; name its encoding with --encoding")
	assert.Equal(t, []string{"bad_encoding"}, read(t, head+"a,p,k,\xe9\n", sheet.Options{Encoding: "gbk"}).refusal(t))
	assert.Equal(t, []string{"unknown_encoding"}, read(t, text, sheet.Options{Encoding: "klingon"}).refusal(t))
	assert.NoError(t, textfile.CheckEncoding("GB18030"))
	assert.ErrorContains(t, textfile.CheckEncoding("iso-2022-kr"), "unknown encoding")
}

func TestRecordsAcrossBufferEdges(t *testing.T) {
	// Shifting the rows by one byte at a time puts each of their bytes at the buffer's end once.
	const row = "a,p,k,\"x\"\"\r\n\"\r\n"
	for shift := range len(row) {
		got := read(t, strings.Repeat(" ", shift)+head+strings.Repeat(row, 5000), sheet.Options{}).lines(t)
		require.Len(t, got, 5000)
		for i, line := range got {
			require.Equal(t, fmt.Sprintf("%d k=x\"\r\n", i+2), line)
		}
	}
}

func TestTextLimits(t *testing.T) {
	text := head + "a,p,k,v\n\na,p,l,w\n"
	size := int64(len(text))
	assert.Len(t, read(t, text, sheet.Options{Limits: sheet.Limits{Rows: 2, FileBytes: size}}).clean(t), 2)
	assert.Equal(t, []string{"too_many_rows"}, read(t, text, sheet.Options{Limits: sheet.Limits{Rows: 1}}).refusal(t))
	assert.Equal(t, []string{"file_too_large"}, read(t, text, sheet.Options{Limits: sheet.Limits{FileBytes: size - 1}}).refusal(t))
}

func TestOtherErrorsAreNotRefusals(t *testing.T) {
	stop := errors.New("stop")
	for _, content := range []string{head + strings.Repeat("a,p,k,v\n", 2000), oneSheet(t, headerRow+dataRow(2, "")+dataRow(3, ""))} {
		path := save(t, content)
		_, err := ReadFile(t.Context(), path, sheet.Options{}, func(*model.Change) error { return stop })
		assert.Same(t, stop, err)

		ctx, cancel := context.WithCancel(t.Context())
		_, err = ReadFile(ctx, path, sheet.Options{}, func(*model.Change) error { cancel(); return nil })
		cancel()
		assert.ErrorIs(t, err, context.Canceled)
	}
	absent := filepath.Join(t.TempDir(), "absent")
	assert.ErrorIs(t, readPath(t, absent, sheet.Options{}).err, os.ErrNotExist)
	assert.ErrorIs(t, read(t, oneSheet(t, headerRow), sheet.Options{TempDir: absent}).err, os.ErrNotExist)
}

func TestTooManyTextRowsAreRefusedBeforeAnyIsHandedOver(t *testing.T) {
	const three = "app,env,key,value\na,b,c,1\na,b,d,2\na,b,e,3"
	for _, text := range []string{three, three + "\n", strings.ReplaceAll(three, "\n", "\r")} {
		path := filepath.Join(t.TempDir(), "rows.csv")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		rows := 0
		_, err := ReadFile(t.Context(), path, sheet.Options{Limits: sheet.Limits{Rows: 2}}, func(*model.Change) error { rows++; return nil })
		require.ErrorContains(t, err, "limit of 2 rows")
		require.Zero(t, rows)
	}
}

func TestACellWrittenAsATextFormulaIsKeptWithAWarning(t *testing.T) {
	got := read(t, head+`a,p,k,="00042"`+"\n"+`a,p,l,"=""1,2"""`+"\n"+`a,p,m,=1+1`+"\n"+`a,p,n,="`+"\n", sheet.Options{})
	assert.Equal(t, []string{`2 k=="00042"`, `3 l=="1,2"`, "4 m==1+1", `5 n=="`}, got.lines(t))
	require.Len(t, got.warnings, 1)
	assert.True(t, strings.HasSuffix(got.warnings[0], "remove them in rows 2, 3"), got.warnings[0])
	assert.NotContains(t, got.warnings[0], "00042")

	exported := read(t, "app,env,key,value,"+sheet.DefusedMarker+"\n"+`a,p,k,'="00042",`, sheet.Options{})
	assert.Equal(t, []string{`2 k=="00042"`}, exported.lines(t))
	assert.Empty(t, exported.warnings)
	assert.Empty(t, read(t, oneSheet(t, headerRow+dataRow(2, textCells(`="00042"`))), sheet.Options{}).warnings)
}
