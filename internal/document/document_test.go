package document

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		name, text string
		line       int
	}{
		{"a.json", "\uFEFF[1, // one\n ${size},]", 0},
		{"a.JSON", "[1,\n2 3]", 2},
		{"a.json", strings.Repeat("[", 1<<20), 1},
		{"a.yml", "a: @version@\n---\nb: !Ref c", 0},
		{"a.yaml", "a: 1\nb: c: d", 2},
		{"a.xml", `<?xml version="1.0" encoding="GBK"?><!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`, 0},
		{"a.xml", "<a>\n</b>", 2},
		{"a.xml", "only text", 1},
		{"a.toml", "a = ${size}", 0},
		{"a.toml", "a = 1\nb =", 2},
		{"a.conf", "{{", 0},
	} {
		line := 0
		if fault := Check(c.name, c.text); fault != nil {
			line = fault.Line
		}
		assert.Equal(t, c.line, line, "%s: %.40s", c.name, c.text)
	}
}
