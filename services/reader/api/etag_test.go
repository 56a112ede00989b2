package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/internal/model"
)

func TestWhatAnETagSaysOfLayers(t *testing.T) {
	const id = "0b9c2f6e-52c1-4a51-9a57-6f1f0e0c7d11"
	of := func(revisions ...int64) *version { return &version{revisions: revisions} }
	for header, want := range map[string]*version{
		`"3.0.12"`: of(3, 0, 12), ` W/"3.0.12" `: of(3, 0, 12), `"none"`: of(0), `"3.0"`: of(3, 0),
		``: nil, `*`: nil, `"3.x.12"`: nil, `"3.-1.12"`: nil, `"03.0.12"`: nil, `3.0.12`: nil,
		`"0.0.0"`: nil, `"3.0.12", "3.0.13"`: nil, `"` + strings.Repeat("1.", 1000) + `1"`: nil,
		`"0.0+` + id + `"`: {[]int64{0, 0}, []string{id}}, `"3+"`: nil, `"3+x"`: nil,
	} {
		assert.Equal(t, want, parseLayersTag(header), header)
	}
}

func TestAnETagOfOtherLayersIsNotCurrent(t *testing.T) {
	found := []model.Namespace{{Revision: 3}, {}, {Revision: 12}}
	for header, want := range map[string]bool{`"3.0.12"`: true, `"3.0"`: false, `"3.0.12.1"`: false} {
		assert.Equal(t, want, parseLayersTag(header).equal(found), header)
	}
}

func TestWhichEnvsAListNames(t *testing.T) {
	for list, want := range map[string][]string{
		"prod": {"prod"}, " Prod , EU": {"prod", "eu"}, "a,b,c,d,e,f,g,h": {"a", "b", "c", "d", "e", "f", "g", "h"},
		"": nil, "prod,": nil, "a,b,c,d,e,f,g,h,i": nil, strings.Repeat("e", 129): nil,
	} {
		envs, err := parseEnvs(list)
		assert.Equal(t, want, envs, list)
		assert.Equal(t, want == nil, err != nil, list)
	}
}
