package console

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

func catalog(t *testing.T, name string) (entries map[string]string) {
	require.NoError(t, json.Unmarshal([]byte(files(t, ".json")["zh/"+name+".json"]), &entries))
	return entries
}

// sameKeys reports what is used but not translated, and what is translated but not used.
func sameKeys(t *testing.T, name string, used map[string]bool) {
	t.Helper()
	entries := catalog(t, name)
	for _, key := range slices.Sorted(maps.Keys(used)) {
		if entries[key] == "" {
			t.Errorf("static/zh/%s.json needs a translation of %q", name, key)
		}
	}
	for key := range entries {
		if !used[key] {
			t.Errorf("static/zh/%s.json translates %q, which nothing uses", name, key)
		}
	}
}

func TestEveryTextOfTheScreensIsTranslated(t *testing.T) {
	used := map[string]bool{}
	for name, source := range files(t, ".js") {
		source = strings.Replace(source, "function t(", "", 1)
		for _, call := range regexp.MustCompile(`\bt\(\s*("(?:[^"\\]|\\.)*")?`).FindAllStringSubmatch(source, -1) {
			english, err := strconv.Unquote(call[1])
			require.NoError(t, err, "%s calls t with something other than a string in double quotes", name)
			used[english] = true
		}
	}
	sameKeys(t, "screens", used)
	names := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
	}
	for english, chinese := range catalog(t, "screens") {
		assert.Equal(t, names(english), names(chinese), english)
	}
}

// inspect visits the syntax of some packages, tests aside.
func inspect(t *testing.T, packages []string, visit func(ast.Node)) {
	for _, dir := range packages {
		names, _ := filepath.Glob(filepath.Join("../..", dir, "*.go"))
		require.NotEmpty(t, names, dir)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			for node := range ast.Preorder(file) {
				visit(node)
			}
		}
	}
}

// lastName returns x of both x and pkg.x.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// literal returns the text of a string literal, or of the literals in a sum of strings.
func literal(e ast.Expr) (text string) {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, _ = strconv.Unquote(e.Value)
	case *ast.BinaryExpr:
		text = literal(e.X) + literal(e.Y)
	}
	return text
}

// rowErrorCodes finds each literal that is given to a parameter or a field named code.
func rowErrorCodes(t *testing.T) map[string]bool {
	packages := []string{"internal/input", "internal/input/*", "internal/model", "internal/plan", "internal/rules", "services/ingest"}
	takers := map[string][]int{} // where the code goes, by the name of a function or a struct
	note := func(name string, list *ast.FieldList) {
		position := 0
		for _, field := range list.List {
			for _, ident := range field.Names {
				if strings.EqualFold(ident.Name, "code") && lastName(field.Type) == "string" {
					takers[name] = append(takers[name], position)
				}
				position++
			}
		}
	}
	inspect(t, packages, func(node ast.Node) {
		switch n := node.(type) {
		case *ast.FuncDecl:
			note(n.Name.Name, n.Type.Params)
		case *ast.TypeSpec:
			if s, ok := n.Type.(*ast.StructType); ok {
				note(n.Name.Name, s.Fields)
			}
		case *ast.AssignStmt:
			if f, ok := n.Rhs[0].(*ast.FuncLit); ok {
				note(lastName(n.Lhs[0]), f.Type.Params)
			}
		}
	})

	codes, isCode := map[string]bool{}, regexp.MustCompile(`^[a-z][a-z0-9_]+$`).MatchString
	take := func(values []ast.Expr, positions ...int) {
		for _, i := range positions {
			if i < len(values) && isCode(literal(values[i])) {
				codes[literal(values[i])] = true
			}
		}
	}
	inspect(t, packages, func(node ast.Node) {
		switch n := node.(type) {
		case *ast.CallExpr:
			take(n.Args, takers[lastName(n.Fun)]...)
		case *ast.CompositeLit:
			take(n.Elts, takers[lastName(n.Type)]...)
		case *ast.KeyValueExpr:
			if strings.EqualFold(lastName(n.Key), "code") {
				take([]ast.Expr{n.Value}, 0)
			}
		}
	})
	return codes
}

func TestEveryRowErrorCodeIsTranslated(t *testing.T) {
	sameKeys(t, "codes", rowErrorCodes(t))
}

// A message without a code is recognised by its wording, so rewording it must not silently lose its translation.
func TestTranslatedServerMessagesStillExist(t *testing.T) {
	var said strings.Builder
	packages := []string{
		"internal/httpapi", "internal/input", "internal/input/*", "internal/model", "internal/plan", "internal/signin", "internal/store",
		"internal/view", "services/*", "services/exporter/internal/*",
	}
	inspect(t, packages, func(node ast.Node) {
		if e, ok := node.(ast.Expr); ok {
			said.WriteString(literal(e) + "\n")
		}
	})
	for english, chinese := range catalog(t, "server") {
		for _, part := range placeholder.Split(english, -1) {
			assert.True(t, strings.Contains(said.String(), part), "static/zh/server.json has %q, but the server no longer says %q", english, part)
		}
		assert.Subset(t, placeholder.FindAllString(english, -1), placeholder.FindAllString(chinese, -1), english)
	}
}
