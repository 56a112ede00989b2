package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/sluice/sluice/internal/plan"
)

// readValue takes a value from standard input, less the line end that `echo` and `sluice get` add.
// At a terminal it asks for one line, and does not show it.
func (a *app) readValue(prompt string) (string, error) {
	var value []byte
	var err error
	if isTerminal(os.Stdin) {
		fmt.Fprint(a.err, prompt, ": ")
		value, err = term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(a.err)
	} else {
		value, err = io.ReadAll(io.LimitReader(os.Stdin, int64(plan.MaxValue+len("\r\n")+1)))
	}
	text, hadLineEnd := strings.CutSuffix(string(value), "\n")
	if hadLineEnd && !strings.Contains(text, "\n") {
		text = strings.TrimSuffix(text, "\r")
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("read the value from standard input: %w", err)
	case text == "":
		// Most likely the command before the pipe has failed.
		return "", errors.New("standard input is empty, so nothing was set; for an empty value, give '' in place of --stdin")
	case len(text) > plan.MaxValue:
		return "", errors.New("standard input has more than the limit of 128 KiB for a value, so nothing was set")
	}
	return text, nil
}

// readLines takes one line for each prompt from standard input. None may be empty.
func (a *app) readLines(prompts ...string) (lines []string, err error) {
	for len(lines) < len(prompts) {
		text, err := a.readValue(prompts[len(lines)])
		if err != nil && len(lines) == 0 {
			return nil, err
		}
		lines = append(lines, strings.Split(text, "\n")...)
	}
	for i := range lines {
		lines[i] = strings.TrimSuffix(lines[i], "\r")
	}
	if len(lines) > len(prompts) || slices.Contains(lines, "") {
		return nil, fmt.Errorf("standard input must have %d lines, none of them empty: %s", len(prompts), strings.Join(prompts, ", then "))
	}
	return lines, nil
}

// inputIsPiped reports whether standard input is a pipe or a file.
func inputIsPiped() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
