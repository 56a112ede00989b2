package compat

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
)

func TestCommandsAndFlagsAreKept(t *testing.T) {
	keepsAll(t, "commands.txt", listCommand(t, cluster.Embedded(t), "sluice"))
}

// listCommand lists a command, its flags, and likewise every command under it.
func listCommand(t *testing.T, c *cluster.Cluster, command string) []string {
	help, stderr, status := c.Run(append(strings.Fields(command)[1:], "--help")...)
	require.Zero(t, status, stderr)
	subcommands, flags := parseHelp(help)
	lines := []string{command}
	for _, flag := range flags {
		lines = append(lines, command+" "+flag)
	}
	for _, name := range subcommands {
		lines = append(lines, listCommand(t, c, command+" "+name)...)
	}
	return lines
}

var (
	commandLine = regexp.MustCompile(`^  ([a-z][a-z0-9-]*) `)
	// A flag that needs a value has a word for it after one space. One whose value is optional has it in brackets.
	flagLine = regexp.MustCompile(`^ +(?:(-\w), )?(--[\w-]+)( [^ \[]+(?: |$))?`)
)

// parseHelp reads cobra's help. A flag comes as "--force", "--output VALUE", or for a short form "-o is --output".
func parseHelp(help string) (subcommands, flags []string) {
	_, sections, _ := strings.Cut(help, "Usage:\n")
	for _, section := range strings.Split(sections, "\n\n")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		for line := range strings.SplitSeq(body, "\n") {
			switch title {
			case "Examples:", "Aliases:":
			case "Flags:", "Global Flags:":
				flags = append(flags, parseFlag(line)...)
			default:
				if match := commandLine.FindStringSubmatch(line); match != nil && match[1] != "sluice" {
					subcommands = append(subcommands, match[1])
				}
			}
		}
	}
	return subcommands, flags
}

func parseFlag(line string) (forms []string) {
	match := flagLine.FindStringSubmatch(line)
	if match == nil || match[2] == "--help" {
		return nil
	}
	short, long, value := match[1], match[2], match[3]
	if short != "" {
		forms = append(forms, short+" is "+long)
	}
	if value != "" {
		return append(forms, long+" VALUE")
	}
	return append(forms, long)
}

func TestParseHelp(t *testing.T) {
	subcommands, flags := parseHelp(`Does things:
  quickly and well

Usage:
  sluice thing [command]

Examples:
  cat file | sluice thing --example

  sluice thing again

Group:
  dead-letters List them
  replay       Send one

Flags:
      --force           do it anyway
  -h, --help            help for thing
  -o, --output file     where to write; see --force
      --tint string[="auto"]   when to use colour

Global Flags:
      --server URL   the server
`)
	assert.Equal(t, []string{"dead-letters", "replay"}, subcommands)
	assert.Equal(t, []string{"--force", "-o is --output", "--output VALUE", "--tint", "--server VALUE"}, flags)
}
