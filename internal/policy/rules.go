package policy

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
)

// RuleSpec is a rule as the settings file gives it. App, Env and Key are patterns
// that choose the items; the rest is what those items must satisfy.
type RuleSpec struct {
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

// Rules is a site's rules, ready to use.
type Rules []rule

type rule struct {
	RuleSpec
	min, max *big.Rat
	regex    *regexp.Regexp
	// envList and enumList are for messages.
	envList, enumList string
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

// CompileRules checks every spec and names each bad one by its location.
func CompileRules(specs []RuleSpec) (Rules, error) {
	set := make(Rules, len(specs))
	var faults []error
	for i, spec := range specs {
		spec.App, spec.Env, spec.Type = strings.ToLower(spec.App), strings.ToLower(spec.Env), strings.ToLower(spec.Type)
		set[i] = rule{RuleSpec: spec, envList: listed(spec.AllowedEnvs), enumList: listed(spec.Enum)}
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
