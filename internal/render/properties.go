package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/sluice/sluice/pkg/events"
)

// writeProperties writes only ASCII, which reads the same whether a program takes the file for Latin-1 or UTF-8.
func writeProperties(w io.Writer, items []events.ResolvedItem) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	for _, item := range items {
		value := escapeProperty(item.Value, `\`)
		if strings.HasPrefix(value, " ") {
			value = `\` + value
		}
		key := escapeProperty(item.Key, `\ =:#!`)
		if name, found := strings.CutSuffix(key, "[]"); found {
			key = name + `\[]` // or an import would split the value into a list
		}
		fmt.Fprintf(out, "%s=%s\n", key, value)
	}
	return out.Flush()
}

// escapeProperty puts a backslash before each of special, and spells out what is not printable ASCII.
func escapeProperty(text, special string) string {
	var escaped strings.Builder
	for _, c := range text {
		switch {
		case strings.ContainsRune(special, c):
			escaped.WriteString(`\` + string(c))
		case c == '\n':
			escaped.WriteString(`\n`)
		case c >= ' ' && c <= '~':
			escaped.WriteRune(c)
		default:
			for _, unit := range utf16.AppendRune(nil, c) {
				fmt.Fprintf(&escaped, `\u%04X`, unit)
			}
		}
	}
	return escaped.String()
}

func writeDescribed(w io.Writer, items []events.ResolvedItem) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	for i, item := range items {
		if line := comment(item.Description); line != "" {
			fmt.Fprintln(out, line)
		}
		if err := writeProperties(out, items[i:i+1]); err != nil {
			return err
		}
	}
	return out.Flush()
}
