package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

// sources returns the syntax of the product, tests aside.
func sources(t *testing.T) (files []*ast.File) {
	for _, root := range []string{"cmd", "internal", "services"} {
		require.NoError(t, filepath.WalkDir(filepath.Join("../..", root), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			files = append(files, file)
			return err
		}))
	}
	return files
}

// lastName returns x of x, of pkg.x and of []x.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.ArrayType:
		return lastName(e.Elt)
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

// scoped keeps apart the unexported names of different packages.
func scoped(file *ast.File, name string) string {
	if ast.IsExported(name) {
		return name
	}
	return file.Name.Name + "." + name
}

// isForeign is true of a call to package fmt or to a logger, whose names some of ours share.
func isForeign(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && slices.Contains([]string{"fmt", "log"}, strings.ToLower(lastName(method.X)))
}

// codePositions finds the functions and structs that take a string named code, and where they take it.
func codePositions(files []*ast.File) map[string][]int {
	positions := map[string][]int{}
	note := func(name string, list *ast.FieldList) {
		position := 0
		for _, field := range list.List {
			for _, ident := range field.Names {
				if strings.EqualFold(ident.Name, "code") && lastName(field.Type) == "string" {
					positions[name] = append(positions[name], position)
				}
				position++
			}
		}
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.FuncDecl:
				note(scoped(file, n.Name.Name), n.Type.Params)
			case *ast.TypeSpec:
				if s, ok := n.Type.(*ast.StructType); ok {
					note(scoped(file, n.Name.Name), s.Fields)
				}
			case *ast.AssignStmt:
				if f, ok := n.Rhs[0].(*ast.FuncLit); ok {
					note(scoped(file, lastName(n.Lhs[0])), f.Type.Params)
				}
			}
		}
	}
	return positions
}

// A use is a place in the source that says a message.
type use struct {
	// text is the English, or the part of it that is written out there.
	text string
	// given has the string literals that follow the text, among which are the names of its params.
	given []string
	// complete is true if the place gives the params itself, and does not leave them to a helper.
	complete bool
}

// usedCodes returns each code in the source, with its uses.
func usedCodes(t *testing.T) map[string][]use {
	files := sources(t)
	positions := codePositions(files)
	codes := map[string][]use{"placed": {{text: "{place}: {text}"}}}
	isCode := regexp.MustCompile(`^[a-z][a-z0-9_.]+$`).MatchString
	take := func(values []ast.Expr, at ...int) {
		// Where functions share a name, the code is the first literal that any of them would take for one.
		for _, i := range slices.Sorted(slices.Values(at)) {
			if i < len(values) && literal(values[i]) != "" {
				code := literal(values[i])
				assert.True(t, isCode(code), "%q needs a code before it", code)
				u := use{text: literal(values[min(i+1, len(values)-1)]), complete: len(values) > i+2}
				for _, value := range values[i+1:] {
					for node := range ast.Preorder(value) {
						if lit, ok := node.(*ast.BasicLit); ok {
							u.given = append(u.given, literal(lit))
						}
					}
				}
				codes[code] = append(codes[code], u)
				return
			}
		}
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.CallExpr:
				if !isForeign(n) {
					take(n.Args, positions[scoped(file, lastName(n.Fun))]...)
				}
			case *ast.CompositeLit:
				take(n.Elts, positions[scoped(file, lastName(n.Type))]...)
				for _, element := range n.Elts {
					if inner, ok := element.(*ast.CompositeLit); ok && inner.Type == nil {
						take(inner.Elts, positions[scoped(file, lastName(n.Type))]...)
					}
				}
				if code := keyed(n, "Code"); code != nil && lastName(n.Type) != "Report" {
					take(slices.DeleteFunc([]ast.Expr{code, keyed(n, "Text"), keyed(n,
						"Params")}, func(e ast.Expr) bool { return e == nil }), 0)
				}
				hasMessage := lastName(n.Type) == "Fault" && keyed(n, "Message") != nil
				assert.False(t, hasMessage && keyed(n, "Code") == nil, "package %s has a Fault with no code", file.Name)
			}
		}
	}
	return codes
}

func keyed(lit *ast.CompositeLit, key string) ast.Expr {
	for _, element := range lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && lastName(pair.Key) == key {
			return pair.Value
		}
	}
	return nil
}

func TestEveryMessageIsTranslated(t *testing.T) {
	used := usedCodes(t)
	for code := range chinese().Messages {
		if used[code] == nil {
			t.Errorf("zh.json translates %s, which nothing says", code)
		}
	}
	for code, uses := range used {
		entry := chinese().Messages[code]
		assert.NotEmpty(t, entry, "zh.json needs a translation of %s: %q", code, uses[0].text)
		for _, parts := range placeholder.FindAllStringSubmatch(entry, -1) {
			name, kind := parts[1], parts[2]
			assert.True(t, kind == "" || chinese().Words[kind] != nil, "%s: there are no words of the kind %s", code, kind)
			for _, u := range uses {
				known := strings.Contains(u.text, "{"+name+"}") || slices.Contains(u.given, name) || slices.Contains(addedByHelpers, name)
				assert.True(t, known, "%s has no param for %s: %q", code, parts[0], u.text)
			}
		}
	}
}

// addedByHelpers are the params that a fault's helper adds, so that the place which words the fault does not name them.
var addedByHelpers = []string{"field", "dependency", "want"}

func TestEveryMessageIsGivenItsParams(t *testing.T) {
	verb := regexp.MustCompile(`%[.\d]*[dqsv]\b`)
	for code, uses := range usedCodes(t) {
		for _, u := range uses {
			assert.NotRegexp(t, verb, u.text, "%s: write {name}, and give the name before its value", code)
			for _, parts := range placeholder.FindAllStringSubmatch(u.text, -1) {
				assert.True(t, !u.complete || slices.Contains(u.given, parts[1]), "%s is given no %s", code, parts[0])
			}
		}
	}
}

func TestEveryNameOfAFixedSetIsTranslated(t *testing.T) {
	for field := range model.NumFields {
		assert.NotEmpty(t, Chinese.Word("column", field.String()), field)
	}
	for _, action := range model.AuditActions {
		assert.NotEmpty(t, Chinese.Word("action", string(action)), action)
	}
	for _, kind := range model.Kinds {
		assert.NotEmpty(t, Chinese.Word("kind", string(kind)), kind)
	}
}
