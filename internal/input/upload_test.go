package input

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

func readUpload(t *testing.T, name, content string, opts sheet.Options) (pairs []string, err error) {
	u := Upload{Path: save(t, content), FileName: name, App: "billing", Env: "prod", Options: opts}
	_, err = Read(t.Context(), u, func(c *model.Change) error {
		pairs = append(pairs, c.Key+"="+c.Value.Value)
		return nil
	})
	return pairs, err
}

func TestAConfigFileIsDecodedAsCSVIs(t *testing.T) {
	for name, text := range map[string]string{"a.yml": "\nk: 连接", "a.json": "\n{\"k\": \"连接\"}", "a.properties": "\nk=连接", ".env": "\nk=连接"} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		gbk, err := simplifiedchinese.GBK.NewEncoder().String(text)
		require.NoError(t, err)
		for content, encoding := range map[string]string{text: "", utf16: "", gbk: "gbk"} {
			pairs, err := readUpload(t, name, content, sheet.Options{Encoding: encoding})
			require.NoError(t, err, name)
			assert.Equal(t, []string{"k=连接"}, pairs, name)
		}
		_, err = readUpload(t, name, gbk, sheet.Options{})
		assert.ErrorContains(t, err, name+", line 2: the file is not UTF-8")
	}
}

func TestALaterDocumentReplacesAListWhole(t *testing.T) {
	pairs, err := readUpload(t, "a.yml", "a: 1\nb: 1\nl: [x, y]\n---\nb: 2\nl: [z]\n", sheet.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"b=2", "l[0]=z", "a=1"}, pairs)
}

func TestParsingCountsAgainstTheMemoryAllowance(t *testing.T) {
	_, err := readUpload(t, "a.yml", "a: ["+strings.Repeat("1,", 100_000)+"]", sheet.Options{Memory: model.NewAllowance(20 << 20)})
	assert.ErrorIs(t, err, model.ErrNoMemory)
}

func TestANameDecidesBeforeTheContent(t *testing.T) {
	for name, text := range map[string]string{"a.properties": "columns=id,key,value\nto=a,b,c", "a.yml": "columns: id,key,value\nto: a,b,c"} {
		pairs, err := readUpload(t, name, text, sheet.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, []string{"columns=id,key,value", "to=a,b,c"}, pairs, name)
	}
	for _, name := range []string{"a.properties", "a.yml", "a.env", "a.json", "a.toml"} {
		_, err := readUpload(t, name, "key,value\na,1\n", sheet.Options{})
		assert.ErrorContains(t, err, "--format csv", name)
	}
}

func TestAWholeFileIsKeptByteForByte(t *testing.T) {
	for name, text := range map[string]string{"a.xml": "\uFEFF<a>\r\n</a> ", "a.conf": "key,value\n\n", "a.json": " // Rules\n[1]\r"} {
		pairs, err := readUpload(t, name, text, sheet.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, []string{name + "=" + text}, pairs)
	}
	_, err := readUpload(t, "a.conf", "\xc1\xac", sheet.Options{})
	assert.ErrorContains(t, err, "--encoding")
}
