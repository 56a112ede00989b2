//go:build stack

package clients

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

var (
	envs = []string{"default", "prod", "eu", "blue-green"}
	keys = []string{"t.a", "t.b", "t.c", "t.d", "t.pool.size", "t.pool.maxIdle", "t.map[x.y]", "t.路径"}
	// Each has a number added, which tells the layers apart.
	values = []string{"", "0", "true ", `say "hi", \ `, "a=b:c #", "two\nlines ", "é 中 😀 ", "<&> ", "${t.missing:fallback} "}
)

type layer map[string]string

// generator makes layers that overlap often.
type generator struct {
	*rand.Rand
	made int
}

func newGenerator(t *testing.T, stream uint64) (g *generator, seed uint64) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("SLUICE_TEST_SEED"), "1"), 10, 64)
	require.NoError(t, err, "SLUICE_TEST_SEED must be a number")
	return &generator{Rand: rand.New(rand.NewPCG(seed, stream))}, seed
}

func (g *generator) layer() layer {
	g.made++
	l := layer{fmt.Sprint("t.only", g.made): "here"}
	for _, key := range keys {
		if g.IntN(3) == 0 {
			l[key] = fmt.Sprint(values[g.IntN(len(values))], g.made)
		}
	}
	switch g.IntN(5) {
	case 0:
		l["t.hosts"] = fmt.Sprintf("x%d,y%[1]d", g.made)
	case 1, 2:
		for i := range 1 + g.IntN(3) {
			l[fmt.Sprintf("t.hosts[%d]", i)] = fmt.Sprintf("host%d-%d", g.made, i)
		}
	}
	return l
}

// layers makes about two thirds of the layers that the apps could have.
func (g *generator) layers(apps ...string) map[model.Name]layer {
	layers := map[model.Name]layer{}
	for _, app := range apps {
		for _, env := range append([]string{model.BaseEnv}, envs...) {
			if g.IntN(3) > 0 {
				layers[model.Name{App: app, Env: env}] = g.layer()
			}
		}
	}
	return layers
}

// some returns from least to most of names, in any order.
func (g *generator) some(names []string, least, most int) string {
	var picked []string
	for _, i := range g.Perm(len(names))[:least+g.IntN(most-least+1)] {
		picked = append(picked, names[i])
	}
	return strings.Join(picked, ",")
}

// asFiles writes layers into a new folder, under the names that Spring looks for.
func asFiles(t *testing.T, layers map[model.Name]layer) (dir string) {
	escape := func(text string) string {
		var escaped strings.Builder
		for _, unit := range utf16.Encode([]rune(text)) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
		return escaped.String()
	}
	dir = t.TempDir()
	for name, l := range layers {
		file := name.App
		if name.Env != model.BaseEnv {
			file += "-" + name.Env
		}
		var text strings.Builder
		for key, value := range l {
			fmt.Fprintf(&text, "%s=%s\n", escape(key), escape(value))
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, file+".properties"), []byte(text.String()), 0o600))
	}
	return dir
}

func asCSV(t *testing.T, layers map[model.Name]layer) string {
	var rows [][]string
	for name, l := range layers {
		for key, value := range l {
			rows = append(rows, []string{name.App, name.Env, key, value})
		}
	}
	var text strings.Builder
	require.NoError(t, csv.NewWriter(&text).WriteAll(rows))
	return header + text.String()
}
