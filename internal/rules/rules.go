// Package rules checks values against a site's business rules. Its messages say
// what is needed and never quote the value, which may be a secret.
package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/pattern"
)

// Spec is a rule as the settings file gives it. App, Env and Key are patterns
// that choose the items; the rest is what those items must satisfy.
type Spec struct {
	App         string   `yaml:"app"`
	Env         string   `yaml:"env"`
	Key         string   `yaml:"key"`
	AllowedEnvs []string `yaml:"allowedEnvs"`
	Type        string   `yaml:"type"`
	Min         string   `yaml:"min"`
	Max         string   `yaml:"max"`
	Enum        []string `yaml:"enum"`
	Regex       string   `yaml:"regex"`
	// Location says where the rule was written.
	Location string `yaml:"-"`
}

// Set is a site's rules, ready to use.
type Set []rule

type rule struct {
	Spec
	min, max *big.Rat
	regex    *regexp.Regexp
}

// A valueType's parse returns the value's magnitude if the type has an order.
type valueType struct {
	want  string
	parse func(string) (*big.Rat, bool)
}

var types = map[string]valueType{
	"int":    {"a whole number", numeric(`^[-+]?\d{1,400}$`)},
	"number": {"a number", numeric(`^[-+]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][-+]?\d{1,3})?$`)},
	"duration": {"a duration such as 500ms, 30s or 1h30m", func(s string) (*big.Rat, bool) {
		d, err := time.ParseDuration(s)
		return big.NewRat(int64(d), 1), err == nil
	}},
	"bool": {"true or false", func(s string) (*big.Rat, bool) { return nil, s == "true" || s == "false" }},
	"json": {"valid JSON", func(s string) (*big.Rat, bool) { return nil, json.Valid([]byte(s)) }},
	"url": {"a URL with a scheme and a host", func(s string) (*big.Rat, bool) {
		u, err := url.Parse(s)
		return nil, err == nil && u.Scheme != "" && u.Host != "" && !strings.Contains(s, " ")
	}},
}

func numeric(form string) func(string) (*big.Rat, bool) {
	re := regexp.MustCompile(form)
	return func(s string) (*big.Rat, bool) {
		if !re.MatchString(s) {
			return nil, false
		}
		return new(big.Rat).SetString(s)
	}
}

// Compile checks every spec and names each bad one by its location.
func Compile(specs []Spec) (Set, error) {
	set := make(Set, len(specs))
	var faults []error
	for i, spec := range specs {
		spec.App, spec.Env, spec.Type = strings.ToLower(spec.App), strings.ToLower(spec.Env), strings.ToLower(spec.Type)
		set[i].Spec = spec
		if err := set[i].compile(); err != nil {
			faults = append(faults, fmt.Errorf("%s: rules[%d]: %w", spec.Location, i, err))
		}
	}
	return set, errors.Join(faults...)
}

func (r *rule) compile() (err error) {
	if _, known := types[r.Type]; r.Type != "" && !known {
		return fmt.Errorf("unknown type %q; use int, number, bool, duration, url or json", r.Type)
	}
	if r.min, err = r.bound("min", r.Min); err != nil {
		return err
	}
	if r.max, err = r.bound("max", r.Max); err != nil {
		return err
	}
	if r.min != nil && r.max != nil && r.min.Cmp(r.max) > 0 {
		return errors.New("min is above max; swap them")
	}
	if r.Regex != "" {
		if _, err := regexp.Compile(r.Regex); err != nil {
			return fmt.Errorf("regex: %w", err)
		}
		r.regex, err = regexp.Compile(`^(?:` + r.Regex + `)$`)
		return err
	}
	if r.Type == "" && len(r.Enum) == 0 && len(r.AllowedEnvs) == 0 {
		return errors.New("the rule checks nothing; give it allowedEnvs, type, enum or regex")
	}
	return nil
}

func (r *rule) bound(name, text string) (*big.Rat, error) {
	if text == "" {
		return nil, nil
	}
	if !slices.Contains([]string{"int", "number", "duration"}, r.Type) {
		return nil, fmt.Errorf("%s needs type int, number or duration", name)
	}
	limit, ok := types[r.Type].parse(text)
	if !ok {
		return nil, fmt.Errorf("%s must be %s", name, types[r.Type].want)
	}
	return limit, nil
}

// Check returns a fault for every rule that an item breaks. Its param "want" is what the rule asks for.
func (s Set) Check(app, env, key, value string) (broken []model.Fault) {
	add := func(field, code, verb, want string) {
		message := fmt.Sprintf("a rule says that the %s must %s %s", field, verb, want)
		broken = append(broken, model.Fault{Field: field, Code: code, Message: message, Params: []string{"want", want}})
	}
	for i := range s {
		r := &s[i]
		if !pattern.Match(r.App, app) || !pattern.Match(r.Env, env) || !pattern.Match(r.Key, key) {
			continue
		}
		fitsEnv := func(p string) bool { return pattern.Match(strings.ToLower(p), env) }
		if len(r.AllowedEnvs) > 0 && !slices.ContainsFunc(r.AllowedEnvs, fitsEnv) {
			add("env", "rule_env", "be one of", strings.Join(r.AllowedEnvs, ", "))
		}
		if t, typed := types[r.Type]; typed {
			switch n, ok := t.parse(value); {
			case !ok:
				add("value", "rule_type", "be", t.want)
				broken[len(broken)-1].Params = []string{"want", r.Type}
			case r.min != nil && n.Cmp(r.min) < 0:
				add("value", "rule_min", "be at least", r.Min)
			case r.max != nil && n.Cmp(r.max) > 0:
				add("value", "rule_max", "be at most", r.Max)
			}
		}
		if len(r.Enum) > 0 && !slices.Contains(r.Enum, value) {
			add("value", "rule_enum", "be one of", strings.Join(r.Enum, ", "))
		}
		if r.regex != nil && !r.regex.MatchString(value) {
			add("value", "rule_regex", "match", r.Regex)
		}
	}
	return broken
}
