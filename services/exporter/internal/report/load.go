package report

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/settings"
)

// Home is the source of the built-in reports: Sluice's own database. No other report may name it.
const Home = "sluice"

type document struct {
	Sources map[string]*Source `yaml:"sources"`
	Reports []*Report          `yaml:"reports"`
}

// Load reads definitions from YAML files, or from folders of them, and adds them to
// the built-in reports. Its error lists every fault with its file and line.
func Load(builtIn []*Report, paths []string, getenv func(string) string) (*Registry, error) {
	registry := &Registry{Sources: map[string]*Source{}}
	var faults []error
	reports := slices.Clone(builtIn)
	places := map[*Report]place{}
	for _, r := range builtIn {
		places[r] = place{file: "built in", faults: &faults}
	}
	files, err := ListFiles(paths)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		doc, root, err := readFile(file)
		if err != nil {
			return nil, err
		}
		top := place{file, root, &faults}
		for _, name := range slices.Sorted(maps.Keys(doc.Sources)) {
			registry.addSource(name, doc.Sources[name], top.key("sources").key(name), getenv)
		}
		for i, r := range doc.Reports {
			at := top.key("reports").item(i)
			if r == nil {
				at.fail("the report is empty")
				continue
			}
			reports = append(reports, r)
			places[r] = at
		}
	}
	// Sources come first, so that a report may use one from any file.
	for _, r := range reports {
		registry.addReport(r, places[r])
	}
	return registry, errors.Join(faults...)
}

// ListFiles returns the definition files among paths, and in those that are folders.
func ListFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("export.reports (SLUICE_REPORTS) must name YAML files or folders of them: %w", err)
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); name[0] != '.' && (filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml") {
				files = append(files, filepath.Join(path, name))
			}
		}
	}
	return files, nil
}

var yamlLine = regexp.MustCompile(`(?m)^(?:yaml:)? *line (\d+):`)

func readFile(path string) (doc document, root *yaml.Node, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return doc, nil, err
	}
	if err := settings.DecodeYAML(text, &doc, "docs/exports.md"); err != nil {
		message := strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n")
		if !yamlLine.MatchString(message) {
			return doc, nil, fmt.Errorf("%s: %s", path, message)
		}
		return doc, nil, errors.New(yamlLine.ReplaceAllString(message, strings.ReplaceAll(path, "$", "$$")+":$1:"))
	}
	var top yaml.Node
	if err := yaml.Unmarshal(text, &top); err != nil || len(top.Content) == 0 {
		return doc, nil, err
	}
	return doc, top.Content[0], nil
}

func (r *Registry) addSource(name string, s *Source, at place, getenv func(string) string) {
	at.check(identifier.MatchString(name), "a source's name %s", identifierRule)
	at.check(name != Home && r.Sources[name] == nil, "the source name %q is taken; choose another", name)
	if s == nil {
		s = &Source{}
	}
	r.Sources[name] = s
	s.Location = at.String()
	if dsn := getenv(s.MySQLDSNEnv); dsn != "" {
		s.MySQLDSN = dsn
		s.SQLite = ""
	}
	switch {
	case s.MySQLDSN != "" && s.SQLite != "":
		at.fail("the source %s has both mysqlDsn and sqlite; keep one", name)
	case s.MySQLDSN != "":
		_, err := mysql.ParseDSN(s.MySQLDSN) // its message can quote the password
		at.check(err == nil, "the DSN of the source %s must look like user:password@tcp(host:3306)/database", name)
	case s.SQLite != "":
		if !filepath.IsAbs(s.SQLite) {
			s.SQLite = filepath.Join(filepath.Dir(at.file), s.SQLite)
		}
		_, err := os.Stat(s.SQLite)
		at.key("sqlite").check(err == nil,
			"the source %s has no database (%v); make it, or correct the path, which starts from this file's folder", name, err)
	case identifier.MatchString(s.MySQLDSNEnv):
		at.key("mysqlDsnEnv").fail("the variable %s is not set; set it to the DSN of the source %s", s.MySQLDSNEnv, name)
	default:
		at.fail("the source %s needs mysqlDsnEnv (the name of a variable), mysqlDsn or sqlite", name)
	}
	at.key("connections").check(s.Connections >= 0, "connections must be at least 1")
}

// place is a node of a definition file, at which faults can be recorded.
type place struct {
	file   string
	node   *yaml.Node
	faults *[]error
}

// key returns the place of a key's value, or p itself if the key is absent.
func (p place) key(name string) place {
	for i := 0; p.node != nil && p.node.Kind == yaml.MappingNode && i+1 < len(p.node.Content); i += 2 {
		if p.node.Content[i].Value == name {
			return place{p.file, p.node.Content[i+1], p.faults}
		}
	}
	return p
}

func (p place) item(i int) place {
	if p.node != nil && p.node.Kind == yaml.SequenceNode && i < len(p.node.Content) {
		p.node = p.node.Content[i]
	}
	return p
}

func (p place) String() string {
	if p.node == nil {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.node.Line)
}

func (p place) fail(format string, args ...any) {
	*p.faults = append(*p.faults, fmt.Errorf("%s: %s", p, fmt.Sprintf(format, args...)))
}

// check records a fault unless ok.
func (p place) check(ok bool, format string, args ...any) {
	if !ok {
		p.fail(format, args...)
	}
}
