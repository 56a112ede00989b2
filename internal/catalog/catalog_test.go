package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

func TestAccepted(t *testing.T) {
	for header, want := range map[string]Language{
		"": English, "zh": Chinese, "zh-CN,zh;q=0.9,en;q=0.8": Chinese, "zh-Hant-TW": Chinese, "en-US,zh;q=0.5": English,
		"en;q=0.2, zh;q=0.7": Chinese, "de, zh;q=0.5": Chinese, "de": English, "*": English, "zh;q=0": English, ";;;": English,
	} {
		assert.Equal(t, want, Accepted(header), header)
	}
}

func TestMessagesWithinMessagesAreTranslated(t *testing.T) {
	rows := model.Say("hidden_rows", "hidden rows are imported too: {rows}", "rows", model.Sample{First: []string{"2", "3"}, Count: 9})
	m := model.Join("; ", model.Origin{Sheet: "Q1"}.Before(rows), model.Message{Text: "from elsewhere"})
	assert.Equal(t, `sheet "Q1": hidden rows are imported too: 2, 3 and 7 more; from elsewhere`, English.Text(m))
	assert.Equal(t, `工作表 "Q1"：隐藏的行也会导入：2, 3 等（另有 7 个）；from elsewhere`, Chinese.Text(m))
	assert.Equal(t, "hidden_rows", m.Gist())
}

func TestAParamKeepsItsBoundAndStaysText(t *testing.T) {
	m := model.Say("no_key", "{namespace} has no key {key}", "namespace", "{key}/prod", "key", model.Quote("{namespace}%s and more", 13))
	assert.Equal(t, `{key}/prod has no key "{namespace}%s"`, English.Text(m))
	assert.Equal(t, `{key}/prod 中没有配置键 "{namespace}%s"（区分大小写）`, Chinese.Text(m))
}

func TestAMessageOfFormat2IsTranslatedByItsNumberedParams(t *testing.T) {
	m := model.Message{Code: "placed", Text: `sheet "Q1": hidden rows are imported too: 2, 3`, Params: []string{
		"1", `sheet "Q1"`, "1.code", "place.sheet", "1.1", `"Q1"`,
		"2", "hidden rows are imported too: 2, 3", "2.code", "hidden_rows", "2.1", "2, 3",
	}}
	assert.Equal(t, `工作表 "Q1"：隐藏的行也会导入：2, 3`, Chinese.Text(m))
	assert.Equal(t, "hidden_rows", m.Gist())
}

func TestWhatAnEarlierReleaseStoredStaysInEnglishIfItLacksParams(t *testing.T) {
	for _, d := range []events.Detail{
		{Code: "file_too_large", Message: "the file is larger than the limit of 256 MiB"},
		{Code: "bad_syntax", Message: "a code whose messages all have variants"},
		{Message: "no code"},
	} {
		message, _ := Chinese.Fault(d)
		assert.Equal(t, d.Message, message)
	}
}

func TestPrivateParamsAreNotShown(t *testing.T) {
	params := map[string]string{"length": "9", "limit": "8", "unit": "bytes", "1": "9", "_who": "ann", model.VariantParam: ""}
	message, named := Chinese.Fault(events.Detail{Field: "value", Code: "too_long", Params: params})
	assert.Equal(t, "配置值有 9 字节，上限为 8，请缩短", message)
	assert.Equal(t, map[string]string{"length": "9", "limit": "8", "unit": "bytes"}, named)
}
