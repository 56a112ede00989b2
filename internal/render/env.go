package render

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// UnfitError says why some keys cannot be environment variables. It quotes no value.
type UnfitError struct{ model.Message }

func unfit(code, text string, params ...any) error {
	return &UnfitError{model.Say(code, text, params...)}
}

// Variables returns items as NAME=value, in the same order.
func Variables(items []events.ResolvedItem) ([]string, error) {
	items = flatOnly(items)
	variables := make([]string, len(items))
	takenBy := make(map[string]events.ResolvedItem, len(items))
	for i, item := range items {
		name := VariableName(item.Key, item.Form)
		if other, taken := takenBy[name]; taken {
			return nil, unfit("unfit_variable.collision",
				"the keys {other} ({otherLayer}) and {key} ({layer}) would both be the variable {variable}; rename or delete one",
				"other", other.Key, "otherLayer", other.From, "key", item.Key, "layer", item.From, "variable", name)
		}
		if strings.ContainsRune(item.Value, 0) {
			return nil, unfit("unfit_variable.nul",
				"the value of {key} ({layer}) holds a NUL character, which a variable cannot; remove it",
				"key", item.Key, "layer", item.From)
		}
		takenBy[name] = item
		variables[i] = name + "=" + item.Value
	}
	return variables, nil
}

// VariableName makes POOL_SIZE of pool.size, and HOSTS_0_PORT of hosts[0].port. A key from an env file is its own name.
func VariableName(key string, form events.Form) string {
	if form == events.FormVariable {
		return key
	}
	return strings.Map(func(c rune) rune {
		switch {
		case unicode.IsLetter(c) || unicode.IsDigit(c):
			return unicode.ToUpper(c)
		case c == ']' && strings.Contains(key, "["):
			return -1
		}
		return '_'
	}, key)
}

var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// writeEnv writes assignments in which a POSIX shell expands and runs nothing.
func writeEnv(w io.Writer, items []events.ResolvedItem) error {
	variables, err := Variables(items)
	if err != nil {
		return err
	}
	for _, item := range items {
		if name := VariableName(item.Key, item.Form); !shellName.MatchString(name) {
			return unfit("unfit_variable.name",
				"the key {key} ({layer}) would be the variable {variable}, but in an env file a name is of A to Z, digits and _, "+
					"and starts with no digit; rename the key, or use another format",
				"key", item.Key, "layer", item.From, "variable", name)
		}
	}
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		value, _ = envQuote(value)
		fmt.Fprintf(out, "%s=%s\n", name, value)
	}
	return out.Flush()
}

var (
	plainValue     = regexp.MustCompile(`^[\w./:@,+%-]*$`)
	inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")
	// These fit what a shell, Node or python-dotenv would not take as it stands, within single quotes and within double ones.
	unfitForSingle = regexp.MustCompile(`['\r]|\\(\\|$)|\$\{`)
	unfitForDouble = regexp.MustCompile(`["\x60\r]|\\([\\'abfnrtv$\n]|$)|\$[\w{(\[@*#?$!-]`)
)

// envQuote returns a value as an env file has it. Where no quoting means the same to all three readers, it is a shell's.
// It uses one pair of quotes at most, since dotenv libraries do not join quoted parts as a shell does.
func envQuote(value string) (text string, agreed bool) {
	switch {
	case plainValue.MatchString(value):
		return value, true
	case !unfitForSingle.MatchString(value):
		return "'" + value + "'", true
	case !unfitForDouble.MatchString(value):
		return `"` + value + `"`, true
	case !strings.Contains(value, "'"):
		return "'" + value + "'", false
	}
	return `"` + inDoubleQuotes.Replace(value) + `"`, false
}

// OnlyForShells returns the keys whose values, in an env file, Node or python-dotenv may read otherwise than a shell does.
func OnlyForShells(items []events.ResolvedItem) (keys model.Sample) {
	for _, item := range flatOnly(items) {
		if _, agreed := envQuote(item.Value); !agreed {
			keys.Add("%s", item.Key)
		}
	}
	return keys
}
