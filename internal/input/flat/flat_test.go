package flat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

// parse gives each entry as "line key=value #comment", with --- between documents.
func parse(t *testing.T, format Format, text string) (lines, warnings []string) {
	t.Helper()
	documents, err := Parse(format, text, func(line int, warning model.Message) {
		warnings = append(warnings, fmt.Sprint(line, " ", warning.Text))
	})
	require.NoError(t, err)
	for i, document := range documents {
		if i > 0 {
			lines = append(lines, "---")
		}
		for _, e := range document.Entries {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%d %s=%s #%s", e.Line, e.Key, e.Value, e.Comment), " #"))
		}
	}
	return lines, warnings
}

var readable = []struct {
	name   string
	format Format
	text   string
	want   []string
}{
	{"nesting", YAML, "a:\n  b: 1\n  c:\n  - x\n  - d: y\n  - [p]\n", []string{"2 a.b=1", "4 a.c[0]=x", "5 a.c[1].d=y", "6 a.c[2][0]=p"}},
	{"nothing", YAML, "a:\nb: ~\nc: []\nd: {}\ne: 'null'\n", []string{"1 a=", "2 b=", "3 c=", "4 d=", "5 e=null"}},
	{"brackets", YAML, "m:\n  '[a.b]': 1\n  404: x\n  '500': y\n  on: z\n", []string{"2 m[a.b]=1", "3 m[404]=x", "4 m.500=y", "5 m[true]=z"}},
	{"as written", YAML, "a: 1.10\nb: 007\nc: no\nd: ${HOME}\n", []string{"1 a=1.10", "2 b=007", "3 c=no", "4 d=${HOME}"}},
	{"merges", YAML, "a: &a {x: 1, m: {p: 1}}\nb: &b {x: 2, y: 2}\nc:\n  m: {q: 3}\n  <<: [*a, *b]\n",
		[]string{"1 a.x=1", "1 a.m.p=1", "2 b.x=2", "2 b.y=2", "1 c.x=1", "2 c.y=2", "4 c.m.q=3"}},
	{"quoted merge key", YAML, "'<<': 1\n", []string{"1 <<=1"}},
	{"block", YAML, "a: |\n  x\n  # y\nb: 1\n", []string{"1 a=x\n# y\n", "4 b=1"}},
	{"documents", YAML, "---\na: 1\n---\n---\na: 2\n", []string{"2 a=1", "---", "5 a=2"}},
	{"comments", YAML, "# Licence\n\n# Pool\npool:\n  # How many,\n  # at most\n  size: 1\n\n  # Apart\n\n  idle: 2 # beside\n  # password: old\n  user: u\n",
		[]string{"7 pool.size=1 #How many, at most", "11 pool.idle=2", "13 pool.user=u"}},
	{"nesting", JSON, "{\n\"a\": {\"b\": 1.10,\n\"c\": [true, null, {}, []]},\n\"7\": \"\\ud83d\\ude00\\/\"}",
		[]string{"2 a.b=1.10", "3 a.c[0]=true", "3 a.c[1]=", "3 a.c[2]=", "3 a.c[3]=", "4 7=😀/"}},
	{"comments", JSON, "// Top\n{\"url\": \"http://h//v1\", /* b\n */ \"l\": [1,],\n} // End", []string{"2 url=http://h//v1", "3 l[0]=1"}},
	{"build placeholders", YAML, "a: @project.version@\nb: [@x@-1, '@y@']\n", []string{"1 a=@project.version@", "2 b[0]=@x@-1", "2 b[1]=@y@"}},
	{"separators", Properties, "a=1\nb : 2 \n c 3\nd\ne==\nf\\ g=\\ h\n", []string{"1 a=1", "2 b=2 ", "3 c=3", "4 d=", "5 e==", "6 f g= h"}},
	{"escapes", Properties, "a=x\\\n   # y\\\\\nb=\\u00e9\\t\\uD83D\\uDE00${a}\n", []string{"1 a=x# y\\", "3 b=é\t😀${a}"}},
	{"lists", Properties, "a[]=x, y\\,z\n", []string{"1 a[0]=x", "1 a[1]=y,z"}},
	{"documents", Properties, "a=1\n#---\na=2\n# Note\n#---\nb=3\n #---\nc=4\n", []string{"1 a=1", "---", "3 a=2", "6 b=3 #Note", "8 c=4"}},
	{"a comment after a separator", Properties, "a=1\n#---\n# Note\nb=2\n", []string{"1 a=1", "4 b=2 #Note"}},
	{"comments", Properties, "# Apart\n\n! Size\n#a=old\na=1\n", []string{"5 a=1 #Size"}},
	{"plain", Env, "# Size\nexport A=1 # beside\nB = x y \nC=a#b\nD=\nE=$A\n", []string{"2 A=1 #Size", "3 B=x y", "4 C=a#b", "5 D=", "6 E=$A"}},
	{"backquotes and bare names", Env, "PASSED_ON\nA=`it's \"so\"`\n", []string{`2 A=it's "so"`}},
	{"tables", TOML, "a = 1_0\n[db]\n'x.y' = \"\\u00e9\"\nl = [1, {b = true}]\n[[s]]\nn = 1\n[[s]]\n[s.t]\nn = 2\n",
		[]string{"1 a=1_0", "3 db.x.y=é", "4 db.l[0]=1", "4 db.l[1].b=true", "6 s[0].n=1", "9 s[1].t.n=2"}},
	{"quotes", Env, "A=' x\\n\ny'\nB=\"\\\"\\$\\n\\d\" # beside\n", []string{"1 A= x\\n\ny", "3 B=\"$\n\\d"}},
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for _, c := range readable {
		t.Run(string(c.format)+" "+c.name, func(t *testing.T) {
			for _, text := range []string{c.text, "\uFEFF" + c.text, strings.ReplaceAll(c.text, "\n", "\r\n"), strings.ReplaceAll(c.text, "\n", "\r")} {
				lines, _ := parse(t, c.format, text)
				assert.Equal(t, c.want, lines, "%q", text)
			}
		})
	}
}

func TestAValueKeepsItsForm(t *testing.T) {
	for value, want := range map[string]model.Form{
		"on": model.FormPlain, "1.10": model.FormPlain, "word": model.FormPlain, "!!int '7'": model.FormPlain,
		"'on'": model.FormText, "!!str 007": model.FormText, "|\n  7": model.FormText, "@version@": model.FormText,
		"": model.FormNull, "~": model.FormNull, "[]": model.FormEmptyList, "{}": model.FormEmptyMap,
	} {
		documents, err := Parse(YAML, "k: "+value, func(int, model.Message) { t.Errorf("%s is warned of", value) })
		require.NoError(t, err, value)
		assert.Equal(t, model.Some(want), documents[0].Entries[0].Form, value)
	}
}

func TestTheLaterOfTwoValuesWins(t *testing.T) {
	for format, text := range map[Format]string{YAML: "a.b: 1\na: {b: 2}", Properties: "a.b=1\na.b=2", Env: "a.b=1\na.b=2"} {
		lines, warnings := parse(t, format, text)
		assert.Equal(t, []string{"2 a.b=2"}, lines)
		assert.Equal(t, []string{`2 the key "a.b" is also on line 1; the later value is used`}, warnings)
	}
}

func TestALongCommentIsCut(t *testing.T) {
	lines, _ := parse(t, Env, "# "+strings.Repeat("é", 2000)+"\nA=1")
	assert.Equal(t, []string{"2 A=1 #" + strings.Repeat("é", maxDescription)}, lines)
}

// bomb repeats each level nine times in the next.
func bomb(seed, level string) string {
	text := "l0: &l0 " + seed + "\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("l%d: &l%[1]d "+level+"\n", i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 9))
	}
	return text
}

func TestRefusalsGiveTheLineAndNoValue(t *testing.T) {
	const anyLine = -1
	for i, c := range []struct {
		format     Format
		text, code string
		line       int
	}{
		{YAML, "a: 1\nb: hunter2: x\n", "bad_syntax", 2},
		{YAML, "a: 1\nb: *hunter2\n", "bad_syntax", 2},
		{YAML, "a: 1\nb: !hunter2\n", "bad_syntax", 2},
		{YAML, "a: 1\nb: {{hunter2}}\n", "bad_syntax", 2},
		{YAML, "a: 1\nb: hunter2\x1b\n", "bad_syntax", 2},
		{YAML, "- hunter2\n", "bad_syntax", 1},
		{YAML, "a: 1\na: hunter2\n", "duplicate_key", 2},
		{YAML, "a: &a [*a]", "too_deep", 1},
		{YAML, "a: &a {<<: *a}", "too_deep", 1},
		{YAML, "a: " + strings.Repeat("[", 20_000), "too_deep", 1},
		{YAML, bomb("x", "[%[2]s]"), "expands_too_far", anyLine},
		{YAML, bomb("{}", "[%[2]s]"), "expands_too_far", anyLine},
		{YAML, bomb("{}", "{<<: [%[2]s]}"), "expands_too_far", anyLine},
		{YAML, "a: [" + strings.Repeat("1,", maxMarks) + "]", "too_many_rows", 0},
		{JSON, "{\n\"a\": hunter2}", "bad_syntax", 2},
		{JSON, "{}\n{}", "bad_syntax", 2},
		{JSON, `{"a": "\ud83dhunter2"}`, "bad_syntax", 1},
		{JSON, "{\"a\": 1,\n\"a\": 2}", "duplicate_key", 2},
		{JSON, strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 200), "too_deep", 1},
		{Properties, "a=1\nb=C:\\users\\hunter2", "bad_syntax", 2},
		{Properties, "a\x00=\x001", "bad_encoding", 1},
		{Properties, strings.Repeat("#", MaxBytes+1), "file_too_large", 0},
		{TOML, "a = 1\nb = hunter2\n", "bad_syntax", 2},
		{TOML, "a = 1\na = 'hunter2'\n", "bad_syntax", 2},
		{TOML, "a = " + strings.Repeat("[", 100_000), "bad_syntax", 1},
		{Env, "A=1\nis hunter2\n", "bad_syntax", 2},
		{Env, "A=1\nB='hunter2\nC=3\n", "unclosed_quote", 2},
		{Env, "A='x'hunter2\n", "bad_syntax", 1},
	} {
		_, err := Parse(c.format, c.text, nil)
		var refusal *model.Refusal
		require.ErrorAs(t, err, &refusal, "case %d", i)
		assert.Equal(t, c.code, refusal.Faults[0].Code, "case %d", i)
		if c.line != anyLine {
			assert.Equal(t, c.line, refusal.Faults[0].Origin.Line, "case %d", i)
		}
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAWrongSpaceInYAMLIsNamed(t *testing.T) {
	for _, text := range []string{"a:\n\tb: 1\n", "a:\n\u00A0\u00A0b: 1\n", "a:\n\u3000b: 1\n", "a:\n  b:\u00A01\n  c: 2\n", "a:\n  b:\u00A01\n"} {
		_, err := Parse(YAML, text, nil)
		assert.ErrorContains(t, err, "row 2: the line has a tab, a no-break space", "%q", text)
	}
}

func TestFormatOf(t *testing.T) {
	for name, want := range map[string]Format{
		"a/b.YML": YAML, "b.yaml": YAML, "b.json": JSON, "b.properties": Properties, ".env": Env, "prod.env": Env, ".env.prod": Env, "b.csv": "",
		"env.example": Env, "env.csv": "", "b.toml": TOML, "nginx.conf": Whole, "logback.xml": Whole,
	} {
		format, ok := FormatOf(name)
		assert.Equal(t, want, format, name)
		assert.Equal(t, want != "", ok, name)
	}
}

func TestWhatIsCommentedOutIsNoDescription(t *testing.T) {
	for _, disabled := range []string{
		"# -----BEGIN PRIVATE KEY-----\n# MIIEvQIBADANBg\n# PW==\n# -----END PRIVATE KEY-----", "# - redis://:PW@h", "# auth: PW", "# - PW",
		"# password:\n# PW", "# password: |\n#   PW and more\n#   PW again", "# db.password=\\\n# PW\\\n# PW", "# old: 'PW PW'", "# db.login PW",
		"# 旧密码：PW12", "# was jdbc:mysql://h/db?password=PW until May", "# users:\n#   - ann has PW",
	} {
		for format, setting := range map[Format]string{YAML: "a: 1", Properties: "a=1", Env: "a=1"} {
			lines, _ := parse(t, format, "# Before it\n"+disabled+"\n# unit: seconds\n"+setting)
			assert.Contains(t, lines[0], "a=1 #Before it unit: seconds", disabled)
			assert.NotContains(t, lines[0], "PW", disabled)
		}
	}
}
