//go:build stack

package clients

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/test/rendertest"
)

func TestJavaReadsPropertiesBackExactly(t *testing.T) {
	items, _ := rendertest.Awkward()
	var file bytes.Buffer
	require.NoError(t, render.Write(&file, render.Properties, items))
	classes := t.TempDir()
	output, err := exec.Command("javac", "-Xlint:all", "-Werror", "-d", classes, "testdata/ReadProperties.java").CombinedOutput()
	require.NoError(t, err, "%s", output)
	java := exec.Command("java", "-cp", classes, "ReadProperties")
	java.Stdin = &file
	output, err = java.Output()
	require.NoError(t, err)
	var want []string
	for _, item := range items {
		want = append(want, fmt.Sprintf("%x=%x", item.Key, item.Value))
	}
	require.ElementsMatch(t, want, strings.Fields(string(output)))
}
