package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
)

// decidesWhatRuns fits the variables by which a loader, a shell or a runtime can be made to run other code.
var decidesWhatRuns = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`PATH|PATHEXT|HOME|SHELL|COMSPEC|CDPATH|IFS|ENV|PS4|PROMPT_COMMAND|SHELLOPTS|BASHOPTS|BASH_\w+|ZDOTDIR|XDG_(CONFIG|DATA)_(HOME|DIRS)`,
	`(LD|DYLD)_\w+|GCONV_PATH|GLIBC_TUNABLES|LOCPATH|NLSPATH|OPENSSL_(CONF|ENGINES|MODULES)`,
	`CLASSPATH|(JAVA|JRE)_HOME|(JAVA|JVM|CATALINA|MAVEN|GRADLE)_OPTS|JAVA_TOOL_OPTIONS|(_|JDK_)?JAVA_OPTIONS|LOADER_(PATH|MAIN)`,
	`NODE_(OPTIONS|PATH)|NPM_CONFIG_\w+|PYTHON(PATH|HOME|STARTUP|USERBASE|WARNINGS|BREAKPOINT|INSPECT|PYCACHEPREFIX)`,
	`PERL(5?LIB|5OPT|5DB)|RUBY(LIB|OPT)|GEM_(HOME|PATH)|BUNDLE_GEMFILE|PHPRC|PHP_INI_SCAN_DIR|LUA_(INIT|C?PATH)`,
	`DOTNET_(STARTUP_HOOKS|ADDITIONAL_DEPS|ROOT)|COR(ECLR)?_(PROFILER\w*|ENABLE_PROFILING)`,
	`GIT_(SSH\w*|ASKPASS|EXEC_PATH|CONFIG\w*|EXTERNAL_DIFF)|SSH_ASKPASS|PAGER|EDITOR|VISUAL|BROWSER`,
}, "|") + `)$`)

// variables returns the program's configuration, sorted, so that a change of order restarts nothing.
func (r *runner) variables() ([]string, error) {
	items := slices.DeleteFunc(r.items(), func(item events.ResolvedItem) bool {
		name := render.VariableName(item.Key, item.Form)
		withheld := render.IsFlat(item) && decidesWhatRuns.MatchString(name) && !slices.Contains(r.allowed, name)
		if withheld {
			r.warn(fmt.Errorf("the key %s (%s) is left out, because %s decides what is loaded or run; to set it, add --allow %[3]s",
				item.Key, item.From, name))
		}
		return withheld
	})
	variables, err := render.Variables(items)
	slices.Sort(variables)
	return variables, err
}

// harmlessSettings are those of Sluice's own variables that a program inherits. Any other may be or hold a credential.
var harmlessSettings = []string{"SLUICE_SERVER", "SLUICE_LANG", "SLUICE_DATA_DIR"}

func inheritedVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasPrefix(name, "SLUICE_") && !slices.Contains(harmlessSettings, name)
	})
}
