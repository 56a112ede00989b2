package policy

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestRulesPassAndFailValues(t *testing.T) {
	for _, c := range []struct {
		spec      RuleSpec
		good, bad []string
	}{
		{RuleSpec{Type: "int"}, []string{"0", "-7", "00042", "99999999999999999999"}, []string{"", "1.0", " 1", "1e3", "１", "1\n"}},
		{RuleSpec{Type: "int", Min: "9", Max: "9007199254740992"}, []string{"9", "010", "9007199254740992"}, []string{"8", "9007199254740993"}},
		{RuleSpec{Type: "number", Min: "0.1", Max: "1"}, []string{"0.10", "1.", ".5", "5e-1"}, []string{"0.0999", "NaN", "Inf", "1,0", "1/2", "1e999"}},
		{RuleSpec{Type: "bool"}, []string{"true", "false"}, []string{"yes", "TRUE", ""}},
		{RuleSpec{Type: "duration", Max: "1m"}, []string{"500ms", "60s"}, []string{"61s", "30", "1 s"}},
		{RuleSpec{Type: "URL"}, []string{"https://a.example/x", "redis://cache:6379"}, []string{"a.example", "https://", "https://a.example/ x"}},
		{RuleSpec{Type: "json"}, []string{`{"a":[1]}`, "3"}, []string{"", "{a:1}", "1 2"}},
		{RuleSpec{Enum: []string{"INFO", ""}}, []string{"INFO", ""}, []string{"info"}},
		{RuleSpec{Regex: "a|b+"}, []string{"a", "bb"}, []string{"ab", "a\n", "xa"}},
	} {
		set, err := CompileRules([]RuleSpec{c.spec})
		require.NoError(t, err)
		for _, value := range c.good {
			require.Empty(t, set.Check("app", "prod", "key", value), "%+v: %q", c.spec, value)
		}
		for _, value := range c.bad {
			require.Len(t, set.Check("app", "prod", "key", value), 1, "%+v: %q", c.spec, value)
		}
	}
}

func TestPatternsChooseTheItems(t *testing.T) {
	set, err := CompileRules([]RuleSpec{{App: "Bill*", Key: "*.pool.*.size", AllowedEnvs: []string{"PROD", "test-*"}}})
	require.NoError(t, err)
	for item, broken := range map[string]int{
		"billing dev db.pool.a/b.size": 1, "billing prod db.pool.a.size": 0, "billing test-1 db.pool.a.size": 0,
		"shop dev db.pool.a.size": 0, "billing dev db.pool.size": 0, "billing dev db.POOL.a.size": 0,
	} {
		f := strings.Fields(item)
		require.Len(t, set.Check(f[0], f[1], f[2], "1"), broken, item)
	}
}

func TestEveryBadRuleIsNamedByItsLocation(t *testing.T) {
	specs := []RuleSpec{{}, {Type: "text"}, {Min: "1"}, {Type: "int", Max: "1s"}, {Type: "int", Min: "2", Max: "1"}, {Regex: "a)(b"}}
	for i := range specs {
		specs[i].Location = "site.yaml:9"
	}
	_, err := CompileRules(specs)
	require.Error(t, err)
	require.Equal(t, len(specs), strings.Count(err.Error(), "site.yaml:9: rules["))
}

func TestAMessageQuotesOnlyTheStartOfALongRule(t *testing.T) {
	set, err := CompileRules([]RuleSpec{{Enum: slices.Repeat([]string{"a-region-name"}, 420), Regex: strings.Repeat("配", 5000)}})
	require.NoError(t, err)
	broken := set.Check("app", "prod", "key", "x")
	require.Len(t, broken, 2)
	require.Contains(t, broken[0].Message, "a-region-name, … (420 in all)")
	for _, fault := range broken {
		require.Less(t, fault.TextBytes(), 1000)
		require.True(t, utf8.ValidString(fault.Message))
	}
}
