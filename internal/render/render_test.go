package render_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/rendertest"
)

func written(t *testing.T, format render.Format, items []events.ResolvedItem) []byte {
	var file bytes.Buffer
	require.NoError(t, render.Write(&file, format, items))
	return file.Bytes()
}

func TestYAMLAndJSONReadBackExactly(t *testing.T) {
	items, want := rendertest.Awkward()
	for format, parse := range map[render.Format]func([]byte, any) error{render.YAML: yaml.Unmarshal, render.JSON: json.Unmarshal} {
		var got, none map[string]any // any, so that a value that is read as a number shows
		require.NoError(t, parse(written(t, format, items), &got))
		require.Len(t, got, len(want))
		for key, value := range want {
			require.Equal(t, value, got[key], "%s, key %q", format, key)
		}
		require.NoError(t, parse(written(t, format, nil), &none))
		require.Equal(t, map[string]any{}, none)
	}
}

// test/clients has Java read the awkward ones back.
func TestPropertiesAreASCII(t *testing.T) {
	file := written(t, render.Properties, []events.ResolvedItem{{Key: "#a b=c", Value: " 池😀\\\n"}, {Key: "url", Value: "a://b?c=d"}})
	require.Equal(t, `\#a\ b\=c=\ \u6C60\uD83D\uDE00\\\n`+"\nurl=a://b?c=d\n", string(file))
}

func TestAShellReadsAnEnvFileBackExactly(t *testing.T) {
	items, _ := rendertest.Awkward()
	var printing, want strings.Builder
	for i := range items {
		items[i].Key = fmt.Sprint("key.", i)
		fmt.Fprintf(&printing, "printf '%%s\\0' \"$KEY_%d\"\n", i)
		want.WriteString(items[i].Value + "\x00")
	}
	shell := exec.Command("sh")
	shell.Stdin = strings.NewReader(string(written(t, render.Env, items)) + printing.String())
	got, err := shell.CombinedOutput()
	require.NoError(t, err)
	require.Equal(t, want.String(), string(got))
}

func TestVariablesAreNamedAfterKeys(t *testing.T) {
	got, err := render.Variables([]events.ResolvedItem{{Key: "pool.max-size", Value: "a=b"}, {Key: "hosts[0].port"}, {Key: "池.size"}})
	require.NoError(t, err)
	require.Equal(t, []string{"POOL_MAX_SIZE=a=b", "HOSTS_0_PORT=", "池_SIZE="}, got)
}

func TestWhatAnEnvFileCannotHoldIsRefusedWhole(t *testing.T) {
	for want, item := range map[string]events.ResolvedItem{
		"a.b (application/base) and A_B (shop/prod) would both be the variable A_B": {Key: "A_B", Value: "hunter2"},
		"the value of c (shop/prod) holds a NUL":                                    {Key: "c", Value: "hunter2\x00"},
		"the key 2fa (shop/prod) would be the variable 2FA":                         {Key: "2fa", Value: "hunter2"},
	} {
		item.From = "shop/prod"
		var file bytes.Buffer
		err := render.Write(&file, render.Env, []events.ResolvedItem{{Key: "a.b", From: "application/base"}, item})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
		require.Zero(t, file.Len())
	}
}
