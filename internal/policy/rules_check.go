package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// maxQuoted bounds how much of a rule a message repeats, since each of a million rows may carry it.
const maxQuoted = 300

// listed spells as many choices as fit in a message.
func listed(choices []string) string {
	list := ""
	for i, choice := range choices {
		if i > 0 && len(list)+len(choice) > maxQuoted {
			return fmt.Sprintf("%s, … (%d in all)", list, len(choices))
		}
		if i > 0 {
			list += ", "
		}
		list += shortened(choice)
	}
	return list
}

func shortened(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
}

// Check returns a fault for every rule that an item breaks. Its param "want" is what the rule asks for.
func (s Rules) Check(app, env, key, value string) (broken []model.Fault) {
	add := func(field, code, verb, want string) {
		message := "a rule says that the " + field + " must " + verb + " " + want
		broken = append(broken, model.Fault{Field: field, Code: code, Message: message, Params: []string{"want", want}})
	}
	for i := range s {
		r := &s[i]
		if !model.Match(r.App, app) || !model.Match(r.Env, env) || !model.Match(r.Key, key) {
			continue
		}
		fitsEnv := func(p string) bool { return model.Match(strings.ToLower(p), env) }
		if len(r.AllowedEnvs) > 0 && !slices.ContainsFunc(r.AllowedEnvs, fitsEnv) {
			add("env", "rule_env", "be one of", r.envList)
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
			add("value", "rule_enum", "be one of", r.enumList)
		}
		if r.regex != nil && !r.regex.MatchString(value) {
			add("value", "rule_regex", "match", shortened(r.Regex))
		}
	}
	return broken
}
