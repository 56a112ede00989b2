package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sluice/sluice/test/wait"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sluice": Main}) }

// TestScripts runs each file of testdata/script in an empty folder. $EXAMPLES is the examples folder.
func TestScripts(t *testing.T) {
	wait.Slow(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			examples, err := filepath.Abs("../../examples")
			env.Setenv("EXAMPLES", examples)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "capture": capture, "await": await},
	})
}

// "status N command..." runs a command that must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exited, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exited.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// "capture NAME [REGEXP]" sets a variable to the first id, or the expression's group, in the last output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	pattern := append(args, `([0-9a-f]{8}-[0-9a-f-]{27})`)[1]
	found := regexp.MustCompile(pattern).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("the output has no %s", pattern)
	}
	ts.Setenv(args[0], found[1])
}

// "await FILE REGEXP" waits until a background command has written it.
func await(ts *testscript.TestScript, _ bool, args []string) {
	var text []byte
	written := func() bool {
		text, _ = os.ReadFile(ts.MkAbs(args[0]))
		return regexp.MustCompile(args[1]).Match(text)
	}
	if !wait.Within(wait.Patience, written) {
		ts.Fatalf("%s never held %s; it holds:\n%s", args[0], args[1], text)
	}
}
